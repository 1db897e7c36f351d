import { isValidationError, keyOf, type KubeObject } from "@kubeloom/api";
import type { Placement, PlacementRule } from "@kubeloom/api/ocm";
import {
  type Cluster,
  type ClusterId,
  decidePlacement,
  decidePlacementRule,
  type Decision,
  type Filter,
  handlesPlacement,
  handlesRule,
  type Hub,
  type PlacementOptions,
  type RuleDecision,
  type RuleOptions,
  type SchedulerOptions,
  summarizeRejections,
} from "@kubeloom/placement";

/** What one PlacementRule or Placement gets. */
export interface Outcome {
  readonly object: KubeObject;
  /** Cluster names. For one that is not decided, those that it has now. */
  readonly selected: readonly string[];
  readonly decision?: Decision;
  /** Why it got too few clusters, or was not decided. */
  readonly message?: string;
  /** Set if it is misconfigured. */
  readonly error?: string;
  readonly warnings?: readonly string[];
  readonly moves?: { readonly from: readonly string[]; readonly to: readonly string[] };
}

const clusterName = ({ registry, ...ref }: ClusterId) => `${registry}/${keyOf(ref)}`;

/** Rejects the clusters named by `--without`. Each name must fit exactly one. */
export function lostClusters(names: readonly string[], clusters: readonly ClusterId[]): Filter {
  const known = [...new Set(clusters.map(clusterName))];
  const lost = new Set(
    names.map((name) => {
      const [only, ...more] = known.filter((full) => `/${full}`.endsWith(`/${name}`));
      if (!only) throw new Error(`--without: there is no cluster ${name}`);
      if (more.length > 0)
        throw new Error(`--without: ${name} could be ${[only, ...more].sort().join(" or ")}`);
      return only;
    }),
  );
  return {
    name: "without",
    reject: (cluster) => (lost.has(clusterName(cluster)) ? "it is taken to be lost" : undefined),
  };
}

function movesBetween(before: Decision, after: Decision): Outcome["moves"] {
  const only = (one: Decision, other: Decision) => {
    const others = new Set(other.selected);
    return one.selected.filter((cluster) => !others.has(cluster)).map(({ name }) => name);
  };
  return { from: only(before, after), to: only(after, before) };
}

async function unlessMisconfigured(
  kept: Outcome,
  decide: () => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  try {
    return await decide();
  } catch (error) {
    if (!isValidationError(error)) throw error;
    return { ...kept, error: error.message, message: "misconfigured, so it keeps its decisions" };
  }
}

const notOurs = "left alone: it has another scheduler, or is being deleted";

export interface RuleRun extends RuleOptions, SchedulerOptions {
  readonly clusters: readonly Cluster[];
  readonly lost: Filter | undefined;
  /** Absent offline. */
  readonly review: ((rule: PlacementRule) => Promise<RuleOptions["allowed"]>) | undefined;
}

export async function ruleOutcome(rule: PlacementRule, run: RuleRun): Promise<Outcome> {
  const names = (entries: RuleDecision["decisions"] = []) => entries.map((entry) => entry.clusterName ?? "");
  const kept = { object: rule, selected: names(rule.status?.decisions) };
  if (!handlesRule(rule, run)) return { ...kept, message: notOurs };
  return unlessMisconfigured(kept, async () => {
    const { clusters, lost } = run;
    const options = { ...run, allowed: await run.review?.(rule) };
    const before = decidePlacementRule(rule, clusters, options);
    const stored = { ...rule, status: { decisions: before.decisions } };
    const decision = lost ? decidePlacementRule(stored, clusters, { ...options, filters: [lost] }) : before;
    const short = decision.selected.length < (rule.spec.clusterReplicas ?? 1);
    return {
      object: rule,
      selected: names(decision.decisions),
      decision,
      message: short ? summarizeRejections(decision.rejections) || "there are too few clusters" : undefined,
      warnings: decision.warnings,
      moves: lost && movesBetween(before, decision),
    };
  });
}

export interface PlacementRun extends PlacementOptions {
  readonly hub: Hub;
  readonly lost: Filter | undefined;
}

export async function placementOutcome(placement: Placement, run: PlacementRun): Promise<Outcome> {
  const { hub, lost } = run;
  const kept = { object: placement, selected: hub.heldBy(placement.metadata) };
  if (!handlesPlacement(placement)) return { ...kept, message: notOurs };
  return unlessMisconfigured(kept, () => {
    const names = ({ selected }: Decision) => selected.map(({ name }) => name);
    const before = decidePlacement(placement, hub, run);
    const decision = lost
      ? decidePlacement(placement, hub, { ...run, held: names(before), filters: [lost] })
      : before;
    return {
      object: placement,
      selected: names(decision),
      decision,
      message: decision.satisfied.status === "True" ? undefined : decision.satisfied.message,
      warnings: decision.warnings,
      moves: lost && movesBetween(before, decision),
    };
  });
}
