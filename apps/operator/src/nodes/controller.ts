import { describeObject, jsonEquals, keyOf, labelValue, setCondition, ValidationError } from "@kubeloom/api";
import { MachinePool } from "@kubeloom/api/cluster-api";
import { Node } from "@kubeloom/api/core";
import { machinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import { nodeIndexes } from "@kubeloom/indexers/core";
import { createNodeManager, ownershipAnnotation, planOwnedChange } from "@kubeloom/node-manager";
import type { Operator, ReconcileContext } from "@kubeloom/runtime";
import { clip, sample, writeStatus } from "../status.ts";
import { applyPolicy, type NodeProblem } from "./apply-policy.ts";
import { labelCriteria, missingProviderIDs, viewOf } from "./matching.ts";
import { NodePolicy, nodePolicyProblems } from "./node-policy.ts";

const limit = 20;

interface Outcome {
  readonly reason: string;
  readonly message: string;
  /** Left out when no node was looked at, so that the last figures stay. */
  readonly figures?: NodePolicy["status"];
}

function nodeSample(problems: readonly NodeProblem[]) {
  return sample(problems, { limit, nameOf: ({ node }) => node }, ({ node, message }) => ({
    node,
    message: clip(message),
  }));
}

async function report(policy: NodePolicy, { reason, message, figures }: Outcome, context: ReconcileContext) {
  const observedGeneration = policy.metadata.generation;
  const ready = reason === "Applied";
  const condition = {
    type: "Ready",
    status: ready ? "True" : "False",
    reason,
    message,
    observedGeneration,
  } as const;
  const conditions = setCondition(policy.status?.conditions, condition, new Date());
  const status = { ...(figures ?? policy.status), observedGeneration, conditions };
  const wrote = await writeStatus(NodePolicy, { object: policy, status }, context);
  if (wrote && !ready) await context.events.warning(reason, message);
}

/** The `nodes` controller: keeps each NodePolicy's labels on its nodes, and takes back only what it set. */
export function addNodesController(operator: Operator): void {
  const manager = createNodeManager(operator.client);
  const policies = operator.cache(NodePolicy);
  const nodes = operator.cache(Node, { indexes: nodeIndexes });
  const pools = operator.cache(MachinePool, { indexes: machinePoolIndexes });

  async function apply(policy: NodePolicy, signal: AbortSignal): Promise<Outcome> {
    const problems = nodePolicyProblems(policy);
    if (problems.length > 0) {
      return {
        reason: "Misconfigured",
        message: new ValidationError(describeObject(policy), problems).message,
      };
    }
    const nodesUnavailable = nodes.status.state !== "synced" && nodes.status.lastError;
    if (nodesUnavailable) return { reason: "NodesUnavailable", message: nodesUnavailable.message };
    const { machinePool } = policy.spec;
    const readable = pools.status.state === "synced";
    const pool = machinePool && readable ? pools.get(machinePool) : undefined;
    if (machinePool && !pool && !(readable && (await pools.confirmServed({ signal })))) {
      const message = pools.status.lastError?.message ?? "the MachinePool CRD is being deleted";
      return { reason: "PoolsUnavailable", message };
    }

    const { matchingNodes, failed, conflicts } = await applyPolicy(
      policy,
      { stores: { nodes, pools }, manager },
      signal,
    );
    const missing = pool ? missingProviderIDs(pool, nodes) : [];
    const figures = {
      matchingNodes,
      failed: nodeSample(failed),
      conflicts: nodeSample(conflicts),
      missingProviderIDs: pool && sample(missing, { limit, nameOf: String }, (id) => clip(id, 512)),
    };
    const outcome = (reason: string, message: string) => ({ reason, message, figures });
    const summary = ({ count, items: [first] }: ReturnType<typeof nodeSample>) =>
      `${first?.node}: ${first?.message}${count > 1 ? ` (and ${count - 1} more)` : ""}`;
    if (failed.length > 0) return outcome("NodesFailed", summary(figures.failed));
    if (conflicts.length > 0) return outcome("Conflict", summary(figures.conflicts));
    if (machinePool && !pool) return outcome("PoolNotFound", `there is no MachinePool ${keyOf(machinePool)}`);
    if (missing.length > 0)
      return outcome("PoolNodesMissing", `${missing.length} of the pool's provider ids have no node here`);
    return outcome("Applied", "every matching node has the labels");
  }

  const concerns = (policy: NodePolicy, node: Node) =>
    viewOf(node).owners.includes(policy.metadata.name) ||
    policy.spec.machinePool !== undefined ||
    (nodePolicyProblems(policy).length === 0 && labelCriteria(policy)(node));
  const readByPolicies = ({ metadata, spec }: Node) => [
    metadata.labels,
    metadata.annotations,
    spec?.providerID,
  ];
  const readOfPools = ({ metadata, spec }: MachinePool) => [metadata.labels, spec?.providerIDList];

  operator
    .controller(policies, { name: "nodes" })
    .watches(nodes, (node) => policies.list().filter((policy) => concerns(policy, node)), {
      optional: true,
      when: (previous, current) => !jsonEquals(readByPolicies(previous), readByPolicies(current)),
    })
    // Any pool can make a provider id ambiguous, so each concerns every policy that names one.
    .watches(pools, () => policies.list().filter(({ spec }) => spec.machinePool), {
      optional: true,
      when: (previous, current) => !jsonEquals(readOfPools(previous), readOfPools(current)),
    })
    .finalize("kubeloom.dev/node-policy", async ({ metadata: { name } }, { client, signal, events }) => {
      // Read live: the cache may not have seen our last patches, and there will be no later pass.
      // Matched as text, so that a record we cannot read holds up the policies that it mentions.
      const recorded = (await client.list(Node, { signal })).filter(({ metadata }) =>
        labelValue(metadata.annotations, ownershipAnnotation)?.includes(JSON.stringify(name)),
      );
      await manager
        .edit(recorded, (node) => planOwnedChange(node, name, {}).patch, { signal })
        .catch(async (error: Error) => {
          await events.warning("CleanUpFailed", error.message);
          throw error;
        });
    })
    .reconcile(async (policy, context) => {
      const outcome = await apply(policy, context.signal);
      await report(policy, outcome, context);
      if (outcome.reason === "NodesFailed") throw new Error(outcome.message);
    });
}
