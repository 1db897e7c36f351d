import { assertValid, describeObject, isValidationError, labelValue, quantityToNanos } from "@kubeloom/api";
import type { PlacementRule } from "@kubeloom/api/ocm";
import { type Cluster, compareClusters } from "../engine/cluster.ts";
import { matchConditions, type NameOptions } from "../engine/filters.ts";
import { type Decision, type Filter, place, type Scorer } from "../engine/place.ts";
import { selectionFilters, selectionProblems } from "./selection.ts";

/** An entry of `status.decisions`. */
export interface RuleEntry {
  readonly clusterName?: string;
  readonly clusterNamespace?: string;
}

export interface RuleDecision extends Decision {
  /** The new `status.decisions`. */
  readonly decisions: readonly RuleEntry[];
  /** Parts of the spec that have no effect, or perhaps not the intended one. */
  readonly warnings: readonly string[];
}

const ownSchedulers = ["", "default", "mcm"];
const hintTypes = ["cpu", "memory"];

/** Whether a rule is ours to schedule. One with another `schedulerName` is left wholly alone. */
export function handlesRule(rule: PlacementRule): boolean {
  return ownSchedulers.includes(rule.spec.schedulerName ?? "");
}

/** A cluster-scoped cluster has the hub namespace that is named like it. */
export function entryFor({ name, namespace }: Cluster): RuleEntry {
  return { clusterName: name, clusterNamespace: namespace ?? name };
}

export function entryKey({ clusterNamespace, clusterName }: RuleEntry): string {
  return `${clusterNamespace}/${clusterName}`;
}

function allocatableNanos(cluster: Cluster, type: string): bigint {
  try {
    return hintTypes.includes(type) ? quantityToNanos(cluster.allocatable?.[type] ?? 0) : 0n;
  } catch (error) {
    // One cluster's unreadable report must not stop every rule: it counts as a missing one.
    if (isValidationError(error)) return 0n;
    throw error;
  }
}

/** Scores by rank among the distinct amounts, which is exact where a double would not be. */
function hintScorer({ type = "", order }: { type?: string; order?: string }): Scorer {
  return {
    name: "resourceHint",
    weight: order === "asc" ? -1 : 1,
    score(clusters) {
      const amounts = clusters.map((cluster) => allocatableNanos(cluster, type));
      const ascending = [...new Set(amounts)].sort((a, b) => (a < b ? -1 : 1));
      const ranks = new Map(ascending.map((amount, rank) => [amount, rank]));
      return amounts.map((amount) => ranks.get(amount) ?? 0);
    },
  };
}

function warningsFor({ spec }: PlacementRule, { verdicts }: Decision, { nameLabel }: NameOptions): string[] {
  const warnings = [];
  if (spec.policies?.length) warnings.push("spec.policies has no effect");
  if (spec.resourceHint && !hintTypes.includes(spec.resourceHint.type ?? "")) {
    warnings.push("spec.resourceHint.type is neither cpu nor memory, so it ranks all clusters alike");
  }
  if (spec.clusters?.length) {
    const seen = new Set<string | undefined>();
    const repeated = new Set<string | undefined>();
    for (const { cluster, outcome } of verdicts) {
      const name = nameLabel ? labelValue(cluster.labels, nameLabel) : cluster.name;
      if (outcome !== "rejected") (seen.has(name) ? repeated : seen).add(name);
    }
    if (repeated.size > 0)
      warnings.push(`spec.clusters: several clusters are named ${[...repeated].join(", ")}`);
  }
  return warnings;
}

/**
 * One pass over a PlacementRule. Earlier picks, read from its status, stay while they qualify; with a
 * resource hint they only win ties.
 * @throws ValidationError if the spec is misconfigured. The caller should then keep the decisions.
 */
export function decidePlacementRule(
  rule: PlacementRule,
  clusters: readonly Cluster[],
  options: NameOptions = {},
): RuleDecision {
  const { spec, status } = rule;
  const { clusterReplicas: count, resourceHint, clusterConditions = [] } = spec;
  let filters: Filter[] = [{ name: "replicas", reject: () => "spec.clusterReplicas is 0" }];
  if (count !== 0) {
    assertValid(describeObject(rule), [
      ...selectionProblems(spec, "spec."),
      ...(count && count < 0 ? [{ field: "spec.clusterReplicas", message: "must not be negative" }] : []),
    ]);
    const wanted = Object.fromEntries(clusterConditions.map(({ type = "", status = "" }) => [type, status]));
    filters = [...selectionFilters(spec, options), matchConditions(wanted)];
  }

  const earlier = status?.decisions ?? [];
  // Reversed, so that the first position of a repeated entry counts.
  const positions = new Map(earlier.map((entry, position) => [entryKey(entry), position] as const).reverse());
  const decision = place(clusters, {
    count,
    filters,
    scorers: resourceHint ? [hintScorer(resourceHint)] : [],
    tieBreak: (cluster) => positions.get(entryKey(entryFor(cluster))) ?? earlier.length,
  });
  const ordered = resourceHint ? decision.selected : decision.selected.toSorted(compareClusters);
  return { ...decision, decisions: ordered.map(entryFor), warnings: warningsFor(rule, decision, options) };
}
