import { jsonEquals } from "@kubeloom/api";
import type { AddOnPlacementScore } from "@kubeloom/api/ocm";
import type { Cluster } from "../engine/cluster.ts";
import { rejectionOf } from "../engine/filters.ts";
import { domainOf } from "../engine/spread.ts";
import { setFilterName } from "./cluster-sets.ts";
import { isCandidateRejection } from "./decide.ts";
import type { Plan } from "./plan.ts";
import { clusterSelectorFilters } from "./predicates.ts";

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

/** `countsRejections`: whether the status message has a count for each reason. */
export function interestOf(plan: Plan, { countsRejections }: { countsRejections: boolean }): Interest {
  const { placement, hub, filters, prioritizers, predicates, spread, taints, isHeld } = plan;
  const resources = prioritizers.flatMap(({ resource }) => resource ?? []);
  const groups = (placement.spec.decisionStrategy?.groupStrategy?.decisionGroups ?? []).map((group) =>
    clusterSelectorFilters(group.groupClusterSelector),
  );
  // Otherwise even a cluster that lost bears on the others, through the range of amounts or the domains.
  const losersAreIdle = resources.length === 0 && spread.length === 0 && !countsRejections;

  /** All that a pass takes from a cluster. `undefined` if it might as well not exist. */
  function view(cluster: Cluster | undefined): unknown {
    if (!cluster) return undefined;
    const rejection = rejectionOf(cluster, filters);
    if (rejection) return countsRejections && isCandidateRejection(rejection) ? rejection.reason : undefined;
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
      const after = view(current);
      if (after === undefined && losersAreIdle && previous && !isHeld(previous)) return false;
      return !jsonEquals(view(previous), after);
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
