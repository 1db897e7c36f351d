import { assertValid, compareNames } from "@kubeloom/api";
import {
  type ClusterName,
  type DivideOptions,
  type Division,
  identityOf,
  type ReplicaCluster,
} from "./division.ts";
import { divisionProblems } from "./problems.ts";
import { divideInStages, type Share } from "./stages.ts";
import { sum } from "./webster.ts";
import { staticWeights } from "./weights.ts";

/**
 * Divides a workload's replicas among clusters. The result does not depend on the order of the input,
 * nor the time taken on the number of replicas. Throws a `ValidationError` on bad input.
 */
export function divideReplicas(clusters: readonly ReplicaCluster[], options: DivideOptions): Division {
  assertValid("the replica division", divisionProblems(clusters, options));
  return divideRanked(clusters.toSorted(byName), options);
}

/** Takes valid input. Of clusters with equal room, `Aggregated` uses the earlier in `clusters`, as Karmada does. */
export function divideRanked(clusters: readonly ReplicaCluster[], options: DivideOptions): Division {
  const { strategy, replicas, uid } = options;
  const sorted = clusters.map((cluster, rank) => ({ ...cluster, rank })).sort(byName);
  const shares = sharesOf(sorted, options);

  const duplicated = strategy === "Duplicated";
  const counts = duplicated
    ? shares.map(({ ceiling }) => Math.min(replicas, ceiling))
    : divideInStages(shares, { replicas, aggregate: strategy === "Aggregated", lastWins: hashIsOdd(uid) });
  const wanted = duplicated ? replicas * Math.max(1, clusters.length) : replicas;

  const division: Division = { assignments: [], shortfall: wanted - sum(counts), belowMinimum: [] };
  sorted.forEach((cluster, index) => {
    const count = counts[index] ?? 0;
    if (count > 0) division.assignments.push({ ...nameOf(cluster), replicas: count });
    if (count < minimumOf(cluster, options)) division.belowMinimum.push(nameOf(cluster));
  });
  return division;
}

function byName(a: ClusterName, b: ClusterName): number {
  return compareNames(a.name, b.name) || compareNames(identityOf(a), identityOf(b));
}

function sharesOf(
  clusters: readonly (ReplicaCluster & Pick<Share, "rank">)[],
  options: DivideOptions,
): Share[] {
  const { strategy, weights: rules = [], previous = [], fresh } = options;
  const before = new Map(previous.map((each) => [identityOf(each), each.replicas]));
  const weights = strategy === "StaticWeight" ? staticWeights(clusters, rules) : undefined;

  return clusters.map((cluster, index) => {
    const { rank, free = Infinity, maxReplicas = options.maxReplicas ?? Infinity } = cluster;
    const held = before.get(identityOf(cluster)) ?? 0;
    const ceiling = Math.min(maxReplicas, free + held);
    const floor = Math.min(minimumOf(cluster, options), ceiling);
    const weight = weights?.[index];
    if (weight !== undefined) return { rank, held: 0, floor, ceiling: weight > 0 ? ceiling : floor, weight };
    if (fresh) return { rank, held: 0, floor, ceiling, weight: free + held };
    return { rank, held: Math.min(held, ceiling), floor, ceiling, weight: free };
  });
}

function minimumOf(cluster: ReplicaCluster, options: DivideOptions): number {
  return cluster.minReplicas ?? options.minReplicas ?? 0;
}

function nameOf({ name, namespace, registry }: ClusterName): ClusterName {
  return { ...(registry && { registry }), ...(namespace && { namespace }), name };
}

/** Karmada's coin: the lowest bit of FNV-1a. Its offset and prime are odd, so each odd byte flips that bit. */
function hashIsOdd(uid: string | undefined): boolean {
  return !!uid && new TextEncoder().encode(uid).reduce((bit, byte) => bit ^ (byte & 1), 1) === 1;
}
