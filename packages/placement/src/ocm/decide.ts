import { labelValue } from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import type { Decision, RankedVerdict, Rejection, RejectionCount } from "../engine/decision.ts";
import { notTerminating } from "../engine/filters.ts";
import { withLazyFields } from "../engine/lazy.ts";
import { decide } from "../engine/place.ts";
import { maxScore } from "../engine/scorers.ts";
import { tieBreakOf, type TieBreakOptions } from "../engine/tie-break.ts";
import { setFilterName } from "./cluster-sets.ts";
import { type PlacementCondition, satisfiedCondition } from "./conditions.ts";
import { type DecisionGroup, groupClusters } from "./groups.ts";
import type { Hub } from "./hub.ts";
import { disableAnnotation } from "./keys.ts";
import { type PlacementOptions, type Plan, planPlacement } from "./plan.ts";
import { Scoring } from "./prioritizers.ts";

export interface PlacementResult extends Decision {
  /** How many of `numberOfClusters` could not be found. */
  readonly unscheduled: number;
  /** The `PlacementSatisfied` condition. */
  readonly satisfied: PlacementCondition;
  /** The rollout groups, with their PlacementDecision objects. */
  readonly groups: readonly DecisionGroup[];
  /** When a toleration or a score runs out, so that the result may change with no event. */
  readonly expiresAt: Date | undefined;
  readonly warnings: readonly string[];
}

/** Whether a Placement is ours to schedule: it is not being deleted, nor annotated for another scheduler. */
export function handlesPlacement({ metadata }: Placement): boolean {
  return !metadata.deletionTimestamp && labelValue(metadata.annotations, disableAnnotation) !== "true";
}

/** False for a cluster that was never a candidate. Those are not counted: a tenant should not learn of other sets. */
export function isCandidateRejection({ filter }: Rejection): boolean {
  return filter !== setFilterName && filter !== notTerminating.name;
}

/** The total that a selected cluster has once it is held, which is what the next pass would find. */
function heldScore({ prioritizers }: Plan, { total, scores }: RankedVerdict): number {
  const steady = prioritizers.find(({ name }) => name === "Steady");
  return total + (steady?.weight ?? 0) * (maxScore - (scores.Steady ?? 0));
}

export function runPlan(plan: Plan, options: TieBreakOptions): PlacementResult {
  const { placement, hub, filters, spread, taints } = plan;
  const { numberOfClusters: wanted } = placement.spec;
  const scoring = new Scoring({ ...plan, placement: placement.metadata });
  const { clusters } = hub;
  const decision = decide(
    clusters,
    {
      count: wanted,
      filters,
      scorers: plan.prioritizers.map((prioritizer) => scoring.scorerFor(prioritizer)),
      tieBreak: tieBreakOf(placement, options),
      spread,
    },
    { inNameOrder: true },
  );

  const { selected } = decision;
  const count = (rejections: readonly RejectionCount[]) =>
    rejections.reduce((sum, each) => sum + each.count, 0);
  const satisfied = () => {
    const rejections = decision.rejections.filter(isCandidateRejection);
    return satisfiedCondition({
      bindings: plan.boundSets.length,
      eligibleSets: plan.eligibleSets.length,
      candidates: clusters.length - count(decision.rejections) + count(rejections),
      selected: selected.length,
      wanted,
      rejections,
    });
  };
  const groups = () =>
    groupClusters(
      placement,
      decision.selectedVerdicts.map((verdict) => ({
        cluster: verdict.cluster,
        score: heldScore(plan, verdict),
      })),
    );
  // A score holds through its last instant, a toleration only until it.
  const end = selected.reduce(
    (first, each) => Math.min(first, taints.toleratedUntil(each)),
    scoring.validUntil + 1,
  );
  const expiresAt = new Date(end);

  const own = {
    unscheduled: (wanted ?? selected.length) - selected.length,
    expiresAt: Number.isNaN(expiresAt.getTime()) ? undefined : expiresAt,
    warnings: scoring.warnings,
  };
  return withLazyFields(Object.assign(decision, own), { satisfied, groups });
}

/**
 * One pass over an OCM Placement. Fields left out get the CRD's defaults.
 * @throws ValidationError if it, or a set that it uses, is misconfigured. The caller should then keep the decisions.
 */
export function decidePlacement(
  placement: Placement,
  hub: Hub,
  options: PlacementOptions = {},
): PlacementResult {
  return runPlan(planPlacement(placement, hub["~state"], options), options);
}
