import type { Condition } from "@kubeloom/api";
import { type Rejection, type RejectionCount, withRejections } from "../engine/decision.ts";
import { predicateFilterName } from "./predicates.ts";

export type PlacementCondition = Pick<Condition, "type" | "status" | "reason" | "message">;

export interface Tally {
  readonly bindings: number;
  readonly eligibleSets: number;
  /** Members of those sets that are not being deleted. */
  readonly candidates: number;
  readonly selected: number;
  /** `numberOfClusters`. */
  readonly wanted: number | undefined;
  /** Those of the candidates. */
  readonly rejections: readonly RejectionCount[];
}

/**
 * Whether a satisfied placement counts this rejection of a candidate: only if it asked for that very cluster.
 * Otherwise every new cluster would rewrite the status of every placement.
 */
export function countsWhenSatisfied({ filter }: Rejection, wanted: number | undefined): boolean {
  return wanted === undefined && filter !== predicateFilterName;
}

/** `PlacementSatisfied`. */
export function satisfiedCondition(tally: Tally): PlacementCondition {
  const { candidates, selected, wanted } = tally;
  const type = "PlacementSatisfied";
  const unmet = (reason: string, message: string) => ({ type, status: "False", reason, message }) as const;
  if (tally.bindings === 0) {
    return unmet(
      "NoManagedClusterSetBindings",
      "No ManagedClusterSetBinding in this namespace names an existing set",
    );
  }
  if (tally.eligibleSets === 0)
    return unmet("NoIntersection", "None of spec.clusterSets is bound to this namespace");
  if (candidates === 0)
    return unmet("AllManagedClusterSetsEmpty", "The cluster sets that it can use have no members");
  if (selected === 0 && wanted !== 0) {
    const text = `None of ${candidates} candidate cluster(s) can be selected`;
    return unmet("NoManagedClusterMatched", withRejections(text, tally.rejections));
  }
  if (selected < (wanted ?? 0)) {
    const text = `Only ${selected} of ${wanted} wanted clusters can be selected`;
    return unmet("NotAllDecisionsScheduled", withRejections(text, tally.rejections));
  }
  const missed = tally.rejections.filter((rejection) => countsWhenSatisfied(rejection, wanted));
  const text = `Every ${missed.length > 0 ? "usable" : "wanted"} cluster is selected`;
  return { type, status: "True", reason: "AllDecisionsScheduled", message: withRejections(text, missed) };
}

/** `PlacementMisconfigured`. The reasons are spelled as OCM spells them. */
export function misconfiguredCondition(problem: string | undefined): PlacementCondition {
  const type = "PlacementMisconfigured";
  return problem === undefined
    ? { type, status: "False", reason: "Succeedconfigured", message: "The spec is valid" }
    : { type, status: "True", reason: "Misconfigured", message: problem };
}
