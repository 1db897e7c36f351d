import type { Provider } from "@kubeloom/api/cluster-api";
import { InventoryError } from "./errors.ts";
import { remember } from "./maps.ts";
import { coresListed, type InventoryProblem, problem } from "./problems.ts";
import { instanceName, isCoreProvider, providersEqual, withoutRepeats } from "./provider.ts";
import { indexWatches } from "./watches.ts";

/** A core provider and the providers that work with it. */
export interface ManagementGroup {
  readonly core: Provider;
  /** Every provider that watches what the core does, the core included, in inventory order. */
  readonly providers: readonly Provider[];
}

/** Why groups cannot be derived, in the order in which clusterctl would meet each problem. */
export function* groupProblems(providers: readonly Provider[]): Generator<InventoryProblem> {
  const cores = providers.filter(isCoreProvider);
  const unequalCores = withoutRepeats(cores);
  const rivals = indexWatches(unequalCores);
  const rivalOf = new Map<Provider, Provider>();
  for (const core of unequalCores) {
    const rival = rivals.overlapping(core, 2).find((other) => other !== core);
    if (!rival || rivalOf.get(rival) === core) continue;
    rivalOf.set(core, rival);
    yield problem("OverlappingCoreProviders", { providers: [instanceName(core), instanceName(rival)] });
  }

  const watches = indexWatches(cores);
  for (const member of providers) {
    const count = watches.count(member);
    if (isCoreProvider(member) || count === 1) continue;
    const provider = instanceName(member);
    const coreProviders = watches.overlapping(member, coresListed).map(instanceName);
    yield count === 0
      ? problem("NoCoreProvider", { provider })
      : problem("MultipleCoreProviders", { provider, coreProviders, count });
  }
}

/**
 * One group for each core provider, in inventory order.
 * @throws InventoryError for the first problem that prevents that.
 */
export function managementGroups(providers: readonly Provider[]): ManagementGroup[] {
  for (const first of groupProblems(providers)) throw new InventoryError(first);
  const watches = indexWatches(providers);
  // A core that is listed many times gives as many groups, which share one list.
  const members = new Map<string | undefined, readonly Provider[]>();
  return providers.filter(isCoreProvider).map((core) => ({
    core,
    providers: remember(members, core.watchedNamespace, () => watches.overlapping(core)),
  }));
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
