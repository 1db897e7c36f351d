import {
  assertValid,
  describeObject,
  labelMatcher,
  type Labels,
  labelValue,
  selectorProblems,
} from "@kubeloom/api";
import type { ManagedClusterSet, Placement } from "@kubeloom/api/ocm";
import type { Filter } from "../engine/filters.ts";
import type { HubState } from "./hub.ts";
import { clusterSetLabel } from "./keys.ts";

/** The sets bound to a namespace. As in OCM, it is the binding's own name that names the set. */
export function boundSets(hub: HubState, namespace: string): string[] {
  const names = hub.bindings.list({ namespace }).map(({ metadata }) => metadata.name);
  return names.filter((name) => hub.sets.get({ name })).sort();
}

export function eligibleSets({ spec }: Placement, bound: readonly string[]): readonly string[] {
  const { clusterSets = [] } = spec;
  return clusterSets.length > 0 ? bound.filter((name) => clusterSets.includes(name)) : bound;
}

/** The set's label selector, `undefined` if it has none and so no members, or `"exclusive"`. */
function selectorOf(set: ManagedClusterSet) {
  const { selectorType, labelSelector } = set.spec?.clusterSelector ?? {};
  if (!selectorType || selectorType === "ExclusiveClusterSetLabel") return "exclusive";
  const field = "spec.clusterSelector";
  assertValid(
    describeObject(set),
    selectorType === "LabelSelector"
      ? selectorProblems(labelSelector, `${field}.labelSelector`)
      : [{ field: `${field}.selectorType`, message: "must be ExclusiveClusterSetLabel or LabelSelector" }],
  );
  return labelSelector;
}

export const setFilterName = "clusterSets";

/**
 * Passes the members of these sets.
 * @throws ValidationError, about the set, if one of them is invalid.
 */
export function inSets(hub: HubState, names: readonly string[]): Filter {
  const exclusive = new Set<string | undefined>();
  const matchers: ((labels: Labels | undefined) => boolean)[] = [];
  for (const name of names) {
    const set = hub.sets.get({ name });
    const selector = set && selectorOf(set);
    if (selector === "exclusive") exclusive.add(name);
    else if (selector) matchers.push(labelMatcher(selector));
  }
  const reason = "it is in no cluster set that the placement can use";
  return {
    name: setFilterName,
    reject({ labels }) {
      if (exclusive.size > 0 && exclusive.has(labelValue(labels, clusterSetLabel))) return undefined;
      for (const matches of matchers) if (matches(labels)) return undefined;
      return reason;
    },
  };
}
