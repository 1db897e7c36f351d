import type { Provider } from "@kubeloom/api/cluster-api";
import { InventoryError } from "./errors.ts";
import { type ManagementGroup, managementGroups } from "./groups.ts";
import { groupBy } from "./maps.ts";
import { coresListed, type InventoryProblem, problem } from "./problems.ts";
import { instanceName, isCoreProvider, manifestLabel, withoutRepeats } from "./provider.ts";
import type { InventoryModel } from "./rules.ts";
import { indexWatches } from "./watches.ts";

export function coreCountProblem(providers: readonly Provider[]): InventoryProblem {
  const cores = providers.filter(isCoreProvider);
  const coreProviders = cores.slice(0, coresListed).map(instanceName);
  return problem("CoreProviderCount", { coreProviders, count: cores.length });
}

export function coreCountProblems(providers: readonly Provider[]): InventoryProblem[] {
  return providers.filter(isCoreProvider).length === 1 ? [] : [coreCountProblem(providers)];
}

export function duplicateProblem(repeat: Provider, instances: readonly Provider[]): InventoryProblem {
  return problem("DuplicateProvider", {
    label: manifestLabel(repeat),
    providers: instances.map(instanceName),
  });
}

/** What may exist only once: a provider in the whole cluster, or with groups in one namespace. */
export const uniqueName = { single: manifestLabel, groups: instanceName };

/** One problem for each provider that is installed too often. */
export function duplicateProblems(providers: readonly Provider[], model: InventoryModel): InventoryProblem[] {
  return [...groupBy(providers, uniqueName[model]).values()].flatMap((instances) =>
    instances[1] ? [duplicateProblem(instances[1], instances)] : [],
  );
}

/** A problem for each instance that watches a namespace which an earlier instance of its provider does. */
export function watchOverlaps(providers: readonly Provider[]): Map<Provider, InventoryProblem> {
  const problems = new Map<Provider, InventoryProblem>();
  for (const instances of groupBy(providers, manifestLabel).values()) {
    if (instances.length === 1) continue;
    const watches = indexWatches(instances);
    for (const instance of instances) {
      const [first = instance] = watches.overlapping(instance, 1);
      if (first === instance) continue;
      problems.set(
        instance,
        problem("WatchOverlap", { providers: [instanceName(first), instanceName(instance)] }),
      );
    }
  }
  return problems;
}

/** Finds the core provider that a provider works with, if there is exactly one. */
export function coreFinder(providers: readonly Provider[], model: InventoryModel) {
  const cores = providers.filter(isCoreProvider);
  const watches = indexWatches(cores);
  return (provider: Provider): Provider | undefined => {
    if (isCoreProvider(provider)) return provider;
    if (model === "single" && cores.length === 1) return cores[0];
    return watches.count(provider) === 1 ? watches.overlapping(provider)[0] : undefined;
  };
}

/** The sets of providers that are upgraded together. */
export function upgradeGroups(providers: readonly Provider[], model: InventoryModel): ManagementGroup[] {
  if (model === "groups") return managementGroups(withoutRepeats(providers));
  const [core, another] = providers.filter(isCoreProvider);
  if (!core || another) throw new InventoryError(coreCountProblem(providers));
  return [{ core, providers }];
}
