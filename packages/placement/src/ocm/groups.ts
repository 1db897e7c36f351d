import { compareNames, type FieldProblem, labelValueProblem } from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import { chunks, clustersPerObject, decisionName } from "../decisions/layout.ts";
import type { Cluster } from "../engine/cluster.ts";
import { rejectionOf } from "../engine/filters.ts";
import { clusterSelectorFilters, clusterSelectorProblems } from "./predicates.ts";

export interface ScoredCluster {
  readonly cluster: Cluster;
  readonly score?: number;
}

/** One step of a rollout. */
export interface DecisionGroup {
  readonly index: number;
  /** Empty for clusters that no named group took. */
  readonly name: string;
  /** Its PlacementDecision objects. */
  readonly decisions: readonly { readonly name: string; readonly clusters: readonly ScoredCluster[] }[];
}

const percentage = /^-?\d+(\.\d+)?%$/;

export function groupProblems({ spec }: Placement): FieldProblem[] {
  const at = "spec.decisionStrategy.groupStrategy";
  const { clustersPerDecisionGroup: size, decisionGroups = [] } = spec.decisionStrategy?.groupStrategy ?? {};
  const problems = decisionGroups.flatMap(({ groupName, groupClusterSelector }, i) => {
    const message = labelValueProblem(groupName);
    return [
      ...(message ? [{ field: `${at}.decisionGroups[${i}].groupName`, message }] : []),
      ...clusterSelectorProblems(groupClusterSelector, `${at}.decisionGroups[${i}].groupClusterSelector`),
    ];
  });
  if (typeof size === "string" && !percentage.test(size)) {
    const message = "must be a number without quotes, or a percentage such as 25%";
    problems.push({ field: `${at}.clustersPerDecisionGroup`, message });
  }
  return problems;
}

/** Sorts a Placement's selected clusters into groups, and those into objects. The spec must be valid. */
export function groupClusters(
  { metadata, spec }: Placement,
  selected: readonly ScoredCluster[],
): DecisionGroup[] {
  const { clustersPerDecisionGroup: wanted = 0, decisionGroups = [] } =
    spec.decisionStrategy?.groupStrategy ?? {};
  const size = typeof wanted === "string" ? Math.ceil((parseFloat(wanted) * selected.length) / 100) : wanted;
  const byScore = spec.sortBy === "Score";
  const sorted = selected.toSorted(
    (a, b) => (byScore ? (b.score ?? 0) - (a.score ?? 0) : 0) || compareNames(a.cluster.name, b.cluster.name),
  );

  const pools = [...decisionGroups, { groupName: "", groupClusterSelector: {} }].map((group) => ({
    name: group.groupName,
    filters: clusterSelectorFilters(group.groupClusterSelector),
    members: new Array<ScoredCluster>(),
  }));
  for (const each of sorted)
    pools.find(({ filters }) => !rejectionOf(each.cluster, filters))?.members.push(each);
  const groups = pools.flatMap(({ name, members }) =>
    chunks(members, size > 0 ? size : selected.length).map((clusters) => ({
      name,
      parts: chunks(clusters, clustersPerObject),
    })),
  );
  if (groups.length === 0) groups.push({ name: "", parts: [[]] });

  let number = 0;
  return groups.map(({ name, parts }, index) => ({
    index,
    name,
    decisions: parts.map((clusters) => ({ name: decisionName(metadata.name, ++number), clusters })),
  }));
}
