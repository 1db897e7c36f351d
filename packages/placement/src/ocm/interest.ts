import { jsonEquals } from "@kubeloom/api";
import type { AddOnPlacementScore } from "@kubeloom/api/ocm";
import type { Cluster } from "../engine/cluster.ts";
import type { Rejection } from "../engine/decision.ts";
import { rejectionOf } from "../engine/filters.ts";
import { domainOf } from "../engine/spread.ts";
import { setFilterName } from "./cluster-sets.ts";
import { countsWhenSatisfied, type PlacementCondition } from "./conditions.ts";
import { isCandidateRejection } from "./decide.ts";
import type { Plan } from "./plan.ts";
import { clusterSelectorFilters } from "./predicates.ts";
import { recordsLosers } from "./recorded-scores.ts";

type Pair<T> = [previous: T | undefined, current: T | undefined];

/** Tells which changes can alter the result of a Placement's last pass. */
export interface Interest {
  readonly usesCel: boolean;
  clusterMatters(...change: Pair<Cluster>): boolean;
  scoreMatters(...change: Pair<AddOnPlacementScore>): boolean;
}

const validUntil = (score: AddOnPlacementScore | undefined) =>
  Date.parse(score?.status?.validUntil ?? "") || Infinity;

function currentValue(score: AddOnPlacementScore | undefined, name: string): number {
  if (Date.now() > validUntil(score)) return 0;
  return score?.status?.scores?.find((each) => each.name === name)?.value ?? 0;
}

export function interestOf(plan: Plan, satisfied: PlacementCondition): Interest {
  const { placement, hub, filters, prioritizers, predicates, spread, taints, isHeld } = plan;
  const resources = prioritizers.flatMap(({ resource }) => resource ?? []);
  const groups = (placement.spec.decisionStrategy?.groupStrategy?.decisionGroups ?? []).map((group) =>
    clusterSelectorFilters(group.groupClusterSelector),
  );
  const isSatisfied = satisfied.status === "True";
  const isInStatus = (rejection: Rejection) =>
    isCandidateRejection(rejection) &&
    (!isSatisfied || countsWhenSatisfied(rejection, placement.spec.numberOfClusters));
  // Otherwise even a cluster that lost has a bearing: on the range of amounts, the domains or the score basis.
  const losersAreIdle = resources.length === 0 && spread.length === 0 && !recordsLosers(plan);

  /** All that a pass takes from a cluster: its facts if it passes, its reason if that is counted, or else nothing. */
  function view(cluster: Cluster | undefined): unknown[] | string | undefined {
    if (!cluster) return undefined;
    const rejection = rejectionOf(cluster, filters);
    if (rejection) return isInStatus(rejection) ? rejection.reason : undefined;
    return [
      resources.map((name) => cluster.capacity?.[name] !== undefined && cluster.allocatable?.[name]),
      spread.map((constraint) => domainOf(cluster, constraint)),
      groups.findIndex((group) => !rejectionOf(cluster, group)),
      taints.toleratedUntil(cluster),
    ];
  }

  return {
    usesCel: predicates.usesCel,
    clusterMatters(previous, current) {
      const [before, after] = [view(previous), view(current)];
      const wasLoser = previous && Array.isArray(before) && !isHeld(previous);
      if (wasLoser && after === undefined && isSatisfied && losersAreIdle) return false;
      return !jsonEquals(before, after);
    },
    scoreMatters(previous, current) {
      const { namespace = "", name } = (current ?? previous)?.metadata ?? {};
      const inCel =
        predicates.usesScores &&
        !(previous && current && jsonEquals(previous.status?.scores, current.status?.scores));
      const ranks = prioritizers.some(({ addOn }) => {
        if (!addOn || addOn.resourceName !== name) return false;
        // A renewal in time needs no pass: the one planned for the earlier expiry finds it.
        if (validUntil(current) < validUntil(previous)) return true;
        if (Date.now() > validUntil(previous) && validUntil(current) !== validUntil(previous)) return true;
        return currentValue(previous, addOn.scoreName) !== currentValue(current, addOn.scoreName);
      });
      const cluster = inCel || ranks ? hub.cluster(namespace) : undefined;
      if (!cluster) return false;
      const rejection = rejectionOf(cluster, filters);
      return !rejection || (inCel && rejection.filter !== setFilterName);
    },
  };
}
