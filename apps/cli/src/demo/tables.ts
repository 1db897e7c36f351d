import { type Client, findCondition, keyOf, type RequestOptions } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import { PlacementRule } from "@kubeloom/api/ocm";
import { readOwnership } from "@kubeloom/node-manager";
import { FleetReport, NodePolicy } from "@kubeloom/operator";
import { table } from "../output.ts";

type Rows = Parameters<typeof table>[1];

function tableIfAny(head: readonly string[], rows: Rows = []): string[] {
  return rows.length > 0 ? [table(head, rows)] : [];
}

function listed({ count, items }: { count: number; items: readonly string[] }): string {
  return items.join(", ") + (count > items.length ? ` and ${count - items.length} more` : "");
}

function reportTables({
  inventory,
  machinePools,
  provisioning,
}: NonNullable<FleetReport["status"]>): string[] {
  const pools = machinePools.pools?.items.map((pool) => [
    pool.name,
    listed(pool.nodes),
    listed(pool.missingProviderIDs),
  ]);
  const groups = inventory.groups?.items.map(({ core, providers }) => [core, listed(providers)]);
  const problems = inventory.problems?.items.map(({ reason, message }) => [reason, message]);
  const workloads = provisioning.configs?.items.flatMap(({ name, checks }): Rows => {
    if (checks.count === 0) return [[name, "", "", "", ""]];
    return checks.items.flatMap((check): Rows => {
      if (check.workloads.count === 0) return [[name, check.name, "", "", ""]];
      return check.workloads.items.map((each) => [
        name,
        check.name,
        each.name,
        each.state,
        listed(each.requests),
      ]);
    });
  });
  return [
    ...tableIfAny(["MACHINE POOL", "NODES", "PROVIDER IDS WITH NO NODE"], pools),
    ...tableIfAny(["MANAGEMENT GROUP", "PROVIDERS"], groups),
    ...tableIfAny(["INVENTORY PROBLEM", "DETAIL"], problems),
    ...tableIfAny(["PROVISIONING CONFIG", "CHECK", "WORKLOAD", "STATE", "REQUESTS"], workloads),
  ];
}

function policyLabels(node: Node): string {
  const keys = new Set([...readOwnership(node).values()].flatMap((claim) => Object.keys(claim.labels ?? {})));
  return Object.entries(node.metadata.labels ?? {})
    .flatMap(([key, value]) => (keys.has(key) ? [`${key}=${value}`] : []))
    .join(", ");
}

/** What the operator has decided, read back from the server. */
export async function decisionTables(client: Client, options: RequestOptions): Promise<string[]> {
  const [rules, policies, nodes, [report]] = await Promise.all([
    client.list(PlacementRule, options),
    client.list(NodePolicy, options),
    client.list(Node, options),
    client.list(FleetReport, options),
  ]);
  const ruleRows = rules.map(({ metadata, status }) => [
    keyOf(metadata),
    status?.decisions?.map(({ clusterName }) => clusterName).join(", "),
  ]);
  const policyRows = policies.map(({ metadata, status }) => {
    const ready = findCondition(status?.conditions, "Ready");
    const state = ready?.status === "False" ? `${ready.reason}: ${ready.message}` : ready?.reason;
    return [metadata.name, status?.matchingNodes, status?.failed?.count, state];
  });
  return [
    ...tableIfAny(["PLACEMENT RULE", "CLUSTERS"], ruleRows),
    ...tableIfAny(["NODE POLICY", "MATCHING", "FAILED", "STATE"], policyRows),
    ...tableIfAny(
      ["NODE", "LABELS FROM POLICIES"],
      nodes.map((node) => [node.metadata.name, policyLabels(node)]),
    ),
    ...(report?.status ? reportTables(report.status) : []),
  ];
}
