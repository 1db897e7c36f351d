import { assertValid, type FieldProblem, type LabelSelector, selectorProblems } from "@kubeloom/api";
import type { Cluster } from "../engine/cluster.ts";
import { type Filter, matchLabels, matchNames, type NameOptions, notTerminating } from "../engine/filters.ts";
import { place } from "../engine/place.ts";

/** The placement fields that a PlacementRule has, and that other resources embed. */
export interface PlacementFields {
  readonly clusters?: readonly { readonly name: string }[];
  readonly clusterSelector?: LabelSelector;
  /** Only in embedded blocks: run on the hub itself. */
  readonly local?: boolean;
}

export function placesLocally(placement: PlacementFields | null | undefined): boolean {
  return placement?.local === true;
}

/** Names win over the selector, which is then not even checked. */
export function selectionProblems(
  { clusters, clusterSelector }: PlacementFields,
  prefix = "",
): FieldProblem[] {
  return clusters?.length ? [] : selectorProblems(clusterSelector, `${prefix}clusterSelector`);
}

export function selectionFilters(
  { clusters, clusterSelector = {} }: PlacementFields,
  options: NameOptions,
): Filter[] {
  const names = clusters?.map(({ name }) => name) ?? [];
  return [notTerminating, names.length > 0 ? matchNames(names, options) : matchLabels(clusterSelector)];
}

/**
 * The clusters that the fields name, or else those that their selector matches, or else all, in name
 * order. Clusters being deleted are left out.
 * @throws ValidationError if the selector is in use and invalid.
 */
export function selectClusters(
  clusters: readonly Cluster[],
  placement: PlacementFields,
  options: NameOptions = {},
): readonly Cluster[] {
  assertValid("the placement", selectionProblems(placement));
  return place(clusters, { filters: selectionFilters(placement, options) }).selected;
}
