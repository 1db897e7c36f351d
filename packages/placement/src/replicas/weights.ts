import { labelMatcher } from "@kubeloom/api";
import type { ReplicaCluster, WeightRule } from "./division.ts";

/** Each cluster's static weight. If none has any, they all weigh the same. */
export function staticWeights(clusters: readonly ReplicaCluster[], rules: readonly WeightRule[]): number[] {
  // Rules are filed by name, so that one rule per cluster does not take quadratic time.
  const byName = new Map<
    string | undefined,
    { matches: ReturnType<typeof labelMatcher>; weight: number }[]
  >();
  for (const { clusterNames = [], labels = "", weight } of rules) {
    const rule = { matches: labelMatcher(labels), weight };
    for (const name of clusterNames.length > 0 ? clusterNames : [undefined]) {
      if (!byName.get(name)?.push(rule)) byName.set(name, [rule]);
    }
  }

  const largest = (name: string | undefined, { labels }: ReplicaCluster) =>
    (byName.get(name) ?? []).reduce(
      (most, rule) => (rule.matches(labels) ? Math.max(most, rule.weight) : most),
      0,
    );
  const weights = clusters.map(
    (cluster) => cluster.weight ?? Math.max(largest(cluster.name, cluster), largest(undefined, cluster)),
  );
  return weights.some((weight) => weight > 0) ? weights : weights.fill(1);
}
