import type { Provider } from "@kubeloom/api/cluster-api";
import { InventoryError, type InventoryProblem } from "./errors.ts";
import { instanceName, isCoreProvider, providersEqual } from "./provider.ts";

/** A core provider and the providers that work with it. */
export interface ManagementGroup {
  readonly core: Provider;
  /** Every provider that watches what the core does, the core included, in inventory order. */
  readonly providers: readonly Provider[];
}

/** Finds the providers that overlap a given one, in order, without comparing it with all of them. */
function overlapFinder(providers: readonly Provider[]): (provider: Provider) => readonly Provider[] {
  const positions = new Map<string, number[]>();
  providers.forEach(({ watchedNamespace }, position) => {
    const bucket = positions.get(watchedNamespace ?? "");
    if (bucket) bucket.push(position);
    else positions.set(watchedNamespace ?? "", [position]);
  });
  return ({ watchedNamespace }) =>
    watchedNamespace
      ? [...(positions.get("") ?? []), ...(positions.get(watchedNamespace) ?? [])]
          .sort((a, b) => a - b)
          .flatMap((position) => providers[position] ?? [])
      : providers;
}

/** Why groups cannot be derived, in the order in which clusterctl would meet each problem. */
export function* groupProblems(providers: readonly Provider[]): Generator<InventoryProblem> {
  const cores = providers.filter(isCoreProvider);
  const coresOverlapping = overlapFinder(cores);
  for (const core of cores) {
    const rival = coresOverlapping(core).find((other) => !providersEqual(core, other));
    if (rival)
      yield { reason: "OverlappingCoreProviders", providers: [instanceName(core), instanceName(rival)] };
  }
  for (const member of providers) {
    if (isCoreProvider(member)) continue;
    const provider = instanceName(member);
    const coreProviders = coresOverlapping(member).map(instanceName);
    if (coreProviders.length === 0) yield { reason: "NoCoreProvider", provider };
    if (coreProviders.length > 1) yield { reason: "MultipleCoreProviders", provider, coreProviders };
  }
}

/**
 * One group for each core provider, in inventory order.
 * @throws InventoryError for the first problem that prevents that.
 */
export function managementGroups(providers: readonly Provider[]): ManagementGroup[] {
  for (const problem of groupProblems(providers)) throw new InventoryError(problem);
  const overlapping = overlapFinder(providers);
  return providers.filter(isCoreProvider).map((core) => ({ core, providers: [...overlapping(core)] }));
}

/** The member of a group that has this instance name. */
export function findProvider(group: ManagementGroup, name: string): Provider | undefined {
  return group.providers.find((provider) => instanceName(provider) === name);
}

/** The first group with a member of this instance name. */
export function findGroup(groups: readonly ManagementGroup[], name: string): ManagementGroup | undefined {
  return groups.find((group) => findProvider(group, name));
}

/** Whether two groups have equal core providers. As in clusterctl, the version counts and the members do not. */
export function groupsEqual(a: ManagementGroup, b: ManagementGroup): boolean {
  return providersEqual(a.core, b.core);
}
