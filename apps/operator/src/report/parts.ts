import { compareNames, keyOf, type KubeObject } from "@kubeloom/api";
import type { Provider } from "@kubeloom/api/cluster-api";
import type { ProvisioningRequestConfig } from "@kubeloom/api/kueue";
import { machinePoolForNode } from "@kubeloom/indexers/cluster-api";
import type { ProvisioningStores } from "@kubeloom/indexers/kueue";
import { instanceName, inventoryProblems, isInventoryError, managementGroups } from "@kubeloom/inventory";
import { missingProviderIDs, type Stores } from "../nodes/matching.ts";
import { clip, sample } from "../status.ts";

/** Even with the longest legal names, these keep a report below the 1.5 MB that etcd takes. */
const limits = {
  problems: 20,
  groups: 20,
  providers: 20,
  pools: 50,
  nodes: 20,
  providerIDs: 5,
  configs: 20,
  checks: 3,
  workloads: 5,
  requests: 3,
};

const nameOf = ({ metadata }: KubeObject) => keyOf(metadata);
const names = (all: readonly string[], limit: number) => sample(all, { limit, nameOf: String }, clip);

export function inventoryPart(providers: readonly Provider[]) {
  // Sorted, so that the same problems are reported whatever order the cache has.
  const ordered = providers.toSorted((a, b) => compareNames(nameOf(a), nameOf(b)));
  const found = inventoryProblems(ordered, { model: "groups" });
  const shown = found
    .slice(0, limits.problems)
    .map(({ reason, message }) => ({ reason, message: clip(message, 1024) }));
  const problems = { count: found.length, items: shown };
  try {
    const groups = sample(
      managementGroups(ordered),
      { limit: limits.groups, nameOf: ({ core }) => instanceName(core) },
      (group) => ({
        core: clip(instanceName(group.core)),
        providers: names(group.providers.map(instanceName), limits.providers),
      }),
    );
    return { groups, problems };
  } catch (error) {
    if (!isInventoryError(error)) throw error;
    return { problems };
  }
}

export function machinePoolsPart({ nodes, pools }: Stores) {
  const members = new Map<KubeObject, string[]>();
  for (const node of nodes.list()) {
    // A name alone could belong to a namesake in another cluster, so it counts only for a node with no id.
    const match = machinePoolForNode(pools, node, { providerIDOnly: Boolean(node.spec?.providerID) });
    if (match.outcome !== "found") continue;
    if (!members.get(match.object)?.push(node.metadata.name)) members.set(match.object, [node.metadata.name]);
  }
  return {
    pools: sample(pools.list(), { limit: limits.pools, nameOf }, (pool) => ({
      name: nameOf(pool),
      nodes: names(members.get(pool) ?? [], limits.nodes),
      missingProviderIDs: names(missingProviderIDs(pool, nodes), limits.providerIDs),
    })),
  };
}

export function provisioningPart(
  configs: readonly ProvisioningRequestConfig[],
  { checks, workloads, requests }: ProvisioningStores,
) {
  const workloadsOf = (check: string) =>
    sample(workloads.by("status.admissionChecks", check), { limit: limits.workloads, nameOf }, (workload) => {
      const { name, namespace } = workload.metadata;
      const state = workload.status?.admissionChecks?.find((entry) => entry.name === check)?.state;
      const owned = requests.by("metadata.ownedByWorkload", name, { namespace });
      return {
        name: nameOf(workload),
        state: state && clip(state, 32),
        requests: names(
          owned.map(({ metadata }) => metadata.name),
          limits.requests,
        ),
      };
    });
  const checksOf = (config: string) =>
    sample(
      checks.by("spec.provisioningRequestConfig", config),
      { limit: limits.checks, nameOf },
      (check) => ({
        name: nameOf(check),
        workloads: workloadsOf(nameOf(check)),
      }),
    );
  return {
    configs: sample(configs, { limit: limits.configs, nameOf }, (config) => ({
      name: nameOf(config),
      checks: checksOf(nameOf(config)),
    })),
  };
}
