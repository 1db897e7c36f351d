import { createHash } from "node:crypto";
import { type Labels, labelValue } from "@kubeloom/api";
import type { Placement, PlacementDecision } from "@kubeloom/api/ocm";
import { decisionName, type WantedDecision } from "../decisions/layout.ts";
import type { TieBreakOptions } from "../engine/tie-break.ts";
import { type PlacementResult, runPlan } from "./decide.ts";
import { type DecisionGroup, groupClusters } from "./groups.ts";
import { groupIndexLabel, groupNameLabel, placementLabel } from "./keys.ts";
import type { Plan } from "./plan.ts";
import type { Prioritizer } from "./prioritizers.ts";
import { scoreRateLimitMs } from "./spec.ts";
import { isObserved } from "./status.ts";

const basisAnnotation = "kubeloom.dev/score-basis";

const isBalance = ({ name }: Prioritizer) => name === "Balance";
/** Whether it scores what clusters report, as opposed to what placements have decided. */
const scoresReports = ({ addOn, resource }: Prioritizer) => Boolean(addOn ?? resource);

/** Whether the basis covers outranked clusters too. With Balance in the totals, only that shows if one has gained. */
export function recordsLosers({ placement, prioritizers }: Plan): boolean {
  const selectsSome = placement.spec.numberOfClusters !== undefined;
  return selectsSome && prioritizers.some(isBalance) && prioritizers.some(scoresReports);
}

/**
 * A digest of what the totals come from, apart from Balance and Steady. Balance shifts with every other
 * placement; were that alone a reason to write, every restart would rewrite the whole hub.
 */
function scoreBasis(plan: Plan, result: PlacementResult): string {
  const { prioritizers } = plan;
  const reported = prioritizers.filter(scoresReports);
  const verdicts = recordsLosers(plan) ? result.rankedVerdicts : result.selectedVerdicts;
  const scores = (reported.length > 0 ? verdicts : [])
    .map(({ cluster, scores }) => `${cluster.name}:${reported.map(({ name }) => scores[name]).join()}`)
    .sort();
  const weights = prioritizers.map(({ name, weight }) => [name, weight]);
  return createHash("sha256")
    .update(JSON.stringify([weights, scores]))
    .digest("hex")
    .slice(0, 16);
}

export function toObjects(
  { metadata: { name } }: Placement,
  groups: readonly DecisionGroup[],
): WantedDecision[] {
  return groups.flatMap((group) =>
    group.decisions.map((decision) => ({
      name: decision.name,
      labels: {
        [placementLabel]: name,
        [groupNameLabel]: group.name,
        [groupIndexLabel]: String(group.index),
      },
      entries: decision.clusters.map(({ cluster, score }) => ({
        clusterName: cluster.name,
        reason: "",
        score,
      })),
    })),
  );
}

export interface Layout {
  readonly groups: readonly DecisionGroup[];
  readonly wanted: readonly WantedDecision[];
  readonly annotations: Labels;
  /** Whether it has this pass's scores, rather than the stored ones. */
  readonly rescored: boolean;
  /** When scores that `scoreRateLimit` holds back are due, in epoch milliseconds. Otherwise `Infinity`. */
  readonly dueAt: number;
}

/** The objects to store. Scores are renewed when the selection changes, and else no more often than `scoreRateLimit`. */
export function layOut(plan: Plan, result: PlacementResult, stored: readonly PlacementDecision[]): Layout {
  const { placement, now } = plan;
  const { name } = placement.metadata;
  const entries = stored.flatMap(({ status }) => status?.decisions ?? []);
  const scores = new Map(entries.map(({ clusterName, score }) => [clusterName, score]));
  const { selected } = result;
  const sameClusters =
    scores.size === selected.length && selected.every((cluster) => scores.has(cluster.name));

  const basis = scoreBasis(plan, result);
  const head = stored.find(({ metadata }) => metadata.name === decisionName(name, 1));
  const stale = labelValue(head?.metadata.annotations, basisAnnotation) !== basis;
  const allowedAt =
    (Date.parse(placement.status?.lastScoreUpdateTime ?? "") || 0) + scoreRateLimitMs(placement);
  const rescored = !sameClusters || !head || (stale && now.getTime() >= allowedAt);

  const groups = rescored
    ? result.groups
    : groupClusters(
        placement,
        selected.map((cluster) => ({ cluster, score: scores.get(cluster.name) })),
      );
  return {
    groups,
    wanted: toObjects(placement, groups),
    annotations: rescored ? { [basisAnnotation]: basis } : {},
    rescored,
    dueAt: stale && !rescored ? allowedAt : Infinity,
  };
}

/** More than all other prioritizers can add up to. */
const overridingWeight = 1e9;

/**
 * The result that keeps the held clusters, if nothing but Balance can have changed since they were stored.
 * Other placements' decisions reschedule nothing while we run, so they must not just because we have started.
 */
export function asStored(plan: Plan, options: TieBreakOptions): PlacementResult | undefined {
  const { placement, hub, prioritizers } = plan;
  if (!isObserved(placement) || !prioritizers.some(isBalance)) return undefined;
  const heldFirst = [...prioritizers.filter(scoresReports), { name: "Steady", weight: overridingWeight }];
  const result = runPlan({ ...plan, prioritizers: heldFirst }, options);
  const { rescored, dueAt } = layOut(plan, result, hub.listings.objectsOf(placement.metadata));
  return rescored || dueAt < Infinity ? undefined : result;
}
