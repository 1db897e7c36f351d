import { type Condition, findCondition, formatTime, setCondition } from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import { misconfiguredCondition, type PlacementCondition } from "./conditions.ts";
import type { DecisionGroup } from "./groups.ts";

export type PlacementStatus = NonNullable<Placement["status"]>;

function withConditions(
  { metadata, status }: Placement,
  conditions: readonly PlacementCondition[],
  now: Date,
) {
  const observedGeneration = metadata.generation;
  // The CRD has checked that stored conditions are complete.
  const stored = (status?.conditions ?? []) as Condition[];
  return conditions.reduce((list, each) => setCondition(list, { ...each, observedGeneration }, now), stored);
}

/** Whether the status was written for this very spec. */
export function isObserved({ metadata, status }: Placement): boolean {
  const condition = findCondition(status?.conditions, "PlacementSatisfied");
  return condition !== undefined && condition.observedGeneration === metadata.generation;
}

export function groupStatuses(groups: readonly DecisionGroup[]) {
  const decisionGroups = groups.map(({ index, name, decisions }) => ({
    decisionGroupIndex: index,
    decisionGroupName: name,
    decisions: decisions.map((decision) => decision.name),
    clusterCount: decisions.reduce((sum, { clusters }) => sum + clusters.length, 0),
  }));
  const numberOfSelectedClusters = decisionGroups.reduce((sum, { clusterCount }) => sum + clusterCount, 0);
  return { numberOfSelectedClusters, decisionGroups };
}

interface Outcome {
  readonly groups: readonly DecisionGroup[];
  readonly satisfied: PlacementCondition;
  readonly scoresWritten: boolean;
}

export function scheduledStatus(placement: Placement, outcome: Outcome, now: Date): PlacementStatus {
  return {
    ...placement.status,
    ...groupStatuses(outcome.groups),
    ...(outcome.scoresWritten && { lastScoreUpdateTime: formatTime(now) }),
    conditions: withConditions(placement, [misconfiguredCondition(undefined), outcome.satisfied], now),
  };
}

/** The rest of the status stays, since it describes the decisions that are kept. */
export function misconfiguredStatus(placement: Placement, problem: string, now: Date): PlacementStatus {
  const conditions = [misconfiguredCondition(problem)];
  if (!findCondition(placement.status?.conditions, "PlacementSatisfied")) {
    const message = "Nothing is selected until the spec is valid";
    conditions.push({
      type: "PlacementSatisfied",
      status: "False",
      reason: "NoManagedClusterMatched",
      message,
    });
  }
  return { ...placement.status, conditions: withConditions(placement, conditions, now) };
}
