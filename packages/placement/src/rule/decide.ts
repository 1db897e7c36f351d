import { assertValid, describeObject, labelValue } from "@kubeloom/api";
import type { PlacementRule } from "@kubeloom/api/ocm";
import { type Cluster, compareClusters } from "../engine/cluster.ts";
import type { Decision } from "../engine/decision.ts";
import { type Filter, matchConditions, type NameOptions } from "../engine/filters.ts";
import { perObject } from "../engine/lazy.ts";
import { place, wholeNumberProblems } from "../engine/place.ts";
import type { Scorer } from "../engine/rank.ts";
import { readNanos } from "../engine/scorers.ts";
import { tieBreakOf, type TieBreakOptions, tieBreakProblems } from "../engine/tie-break.ts";
import { identityOf } from "./identity.ts";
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

export interface SchedulerOptions {
  /** Take only the rules with this `spec.schedulerName`. Default: those with none, `default` or `mcm`, as OCM does. */
  readonly schedulerName?: string;
}

export interface RuleOptions extends NameOptions, TieBreakOptions {
  /** Whether the user in the rule's annotations may get a cluster; see `reviewAccess`. Unused for a rule with no user. */
  readonly allowed?: (cluster: Cluster) => boolean;
  /** More filters, tried after the rule's own. */
  readonly filters?: readonly Filter[];
}

const defaultSchedulers = ["", "default", "mcm"];
/** The allocatable resources that a hint can rank by. */
const hintTypes = ["cpu", "memory"];

/** Whether a rule is ours to schedule. One with another `schedulerName`, or being deleted, is left wholly alone. */
export function handlesRule(
  { metadata, spec }: PlacementRule,
  { schedulerName }: SchedulerOptions = {},
): boolean {
  const ours = schedulerName === undefined ? defaultSchedulers : [schedulerName];
  return !metadata.deletionTimestamp && ours.includes(spec.schedulerName ?? "");
}

/** A cluster-scoped cluster has the hub namespace that is named like it. */
export function entryFor({ name, namespace }: Cluster): RuleEntry {
  return { clusterName: name, clusterNamespace: namespace ?? name };
}

export function entryKey({ clusterNamespace, clusterName }: RuleEntry): string {
  return `${clusterNamespace}/${clusterName}`;
}

const hintAmounts = new Map(
  hintTypes.map((type) => [
    type,
    perObject(({ allocatable }: Cluster) => readNanos(allocatable?.[type]) ?? 0n),
  ]),
);

/** What a hint of this type ranks a cluster by. */
export function hintAmount(cluster: Cluster, type = ""): bigint {
  return hintAmounts.get(type)?.(cluster) ?? 0n;
}

/** Scores by rank among the distinct amounts, which is exact where a double would not be. */
function hintScorer({ type, order }: { type?: string; order?: string }): Scorer {
  return {
    name: "resourceHint",
    weight: order === "asc" ? -1 : 1,
    score(clusters) {
      const amounts = clusters.map((cluster) => hintAmount(cluster, type));
      const ascending = [...new Set(amounts)].sort((a, b) => (a < b ? -1 : 1));
      const ranks = new Map(ascending.map((amount, rank) => [amount, rank]));
      return amounts.map((amount) => ranks.get(amount) ?? 0);
    },
  };
}

function warningsFor(rule: PlacementRule, decision: Decision, { nameLabel, allowed }: RuleOptions): string[] {
  const { spec } = rule;
  const warnings = [];
  if (spec.policies?.length) warnings.push("spec.policies has no effect");
  if (spec.resourceHint && !hintTypes.includes(spec.resourceHint.type ?? "")) {
    warnings.push("spec.resourceHint.type is neither cpu nor memory, so it ranks all clusters alike");
  }
  if (Object.values(wantedConditions(rule)).includes("")) {
    warnings.push(
      "spec.clusterConditions: an entry with no status rejects only the clusters that report its type",
    );
  }
  if (identityOf(rule) && !allowed) warnings.push("which clusters its user may get has not been checked");
  if (spec.clusters?.length) {
    const seen = new Set<string | undefined>();
    const repeated = new Set<string | undefined>();
    for (const { cluster } of decision.rankedVerdicts) {
      const name = nameLabel ? labelValue(cluster.labels, nameLabel) : cluster.name;
      (seen.has(name) ? repeated : seen).add(name);
    }
    if (repeated.size > 0)
      warnings.push(`spec.clusters: several clusters are named ${[...repeated].join(", ")}`);
  }
  return warnings;
}

/** The condition statuses that a rule wants, by type. Of several entries for one type, the last counts. */
export function wantedConditions({
  spec: { clusterConditions = [] },
}: PlacementRule): Record<string, string> {
  return Object.fromEntries(clusterConditions.map(({ type = "", status = "" }) => [type, status]));
}

/**
 * The filters of a rule's spec, which leaves out its user.
 * @throws ValidationError if the spec is misconfigured.
 */
export function ruleFilters(rule: PlacementRule, options: NameOptions): Filter[] {
  const { spec } = rule;
  if (spec.clusterReplicas === 0) return [{ name: "replicas", reject: () => "spec.clusterReplicas is 0" }];
  assertValid(describeObject(rule), [
    ...selectionProblems(spec, "spec."),
    ...wholeNumberProblems(spec.clusterReplicas, 0, "spec.clusterReplicas"),
    ...tieBreakProblems(rule),
  ]);
  return [...selectionFilters(spec, options), matchConditions(wantedConditions(rule))];
}

/**
 * One pass over a PlacementRule. Earlier picks, read from its status, stay while they qualify; with a
 * resource hint they only win ties.
 * @throws ValidationError if the spec is misconfigured. The caller should then keep the decisions.
 */
export function decidePlacementRule(
  rule: PlacementRule,
  clusters: readonly Cluster[],
  options: RuleOptions = {},
): RuleDecision {
  const { clusterReplicas: count, resourceHint } = rule.spec;
  const { allowed, filters: more = [] } = options;
  const filters = ruleFilters(rule, options);
  if (allowed && identityOf(rule)) {
    filters.push({
      name: "user",
      reject: (cluster) => (allowed(cluster) ? undefined : "the rule's user may not get it"),
    });
  }

  const earlier = rule.status?.decisions ?? [];
  const earlierNames = new Set(earlier.map(({ clusterName }) => clusterName));
  // Negative, to come before every other cluster. Reversed, so that the first position of a repeated entry counts.
  const positions = new Map(
    earlier.map((entry, i) => [entryKey(entry), i - earlier.length] as const).reverse(),
  );
  const others = tieBreakOf(rule, options);
  const decision = place(clusters, {
    count,
    filters: [...filters, ...more],
    scorers: resourceHint ? [hintScorer(resourceHint)] : [],
    tieBreak: (cluster) =>
      (earlierNames.has(cluster.name) ? positions.get(entryKey(entryFor(cluster))) : undefined) ??
      others?.(cluster) ??
      0,
  });
  const ordered = resourceHint ? decision.selected : decision.selected.toSorted(compareClusters);
  // Assigned, since a spread would build every verdict.
  return Object.assign(decision, {
    decisions: ordered.map(entryFor),
    warnings: warningsFor(rule, decision, options),
  });
}
