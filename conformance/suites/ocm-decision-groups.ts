import type { KubeObject } from "@kubeloom/api";
import type { ManagedCluster, Placement } from "@kubeloom/api/ocm";
import { createHub, ocm } from "@kubeloom/placement";
import { orderWrites } from "../../packages/placement/src/decisions/steps.ts";
import { misconfiguredCondition, satisfiedCondition } from "../../packages/placement/src/ocm/conditions.ts";
import { groupClusters, groupProblems } from "../../packages/placement/src/ocm/groups.ts";
import { groupIndexLabel, groupNameLabel } from "../../packages/placement/src/ocm/keys.ts";
import { toObjects } from "../../packages/placement/src/ocm/recorded-scores.ts";
import { groupStatuses } from "../../packages/placement/src/ocm/status.ts";
import { type Actual, Difference, type Suite } from "../suite.ts";

interface GroupsInput {
  readonly placement: Placement;
  readonly selected: ManagedCluster[];
  readonly objects?: KubeObject[];
}

interface Counts {
  readonly eligibleClusterSets: string[];
  readonly bindings: number;
  readonly candidates: number;
  readonly selected: number;
  readonly unscheduled: number;
}

/** Plays the controller's writes on the stored objects, and describes what is left. */
function groups({ placement, selected, objects }: GroupsInput): Actual {
  const made = groupClusters(
    placement,
    selected.map((object) => ({ cluster: ocm.toCluster(object) })),
  );
  const wanted = toObjects(placement, made);
  const stored = createHub(objects)["~state"].listings.objectsOf(placement.metadata);
  const entries = new Map(stored.map(({ metadata, status }) => [metadata.name, status?.decisions]));
  for (const write of orderWrites(entries, wanted)) entries.set(write.name, write.entries);
  const decisions = wanted.map(({ name, labels }) => ({
    name,
    groupIndex: Number(labels[groupIndexLabel]),
    groupName: labels[groupNameLabel],
    clusters: entries.get(name)?.map(({ clusterName }) => clusterName),
  }));
  return { ...groupStatuses(made), decisions, misconfigured: false };
}

export const suite: Suite = {
  groups(input: GroupsInput, expected: Actual) {
    const { placement, selected } = input;
    if (groupProblems(placement).length > 0) {
      const actual = { misconfigured: true };
      if (Object.keys(expected).every((key) => key in actual)) return actual;
      const reason = "a misconfigured group strategy keeps the decisions; upstream deletes them";
      return new Difference(reason, { actual, intended: { misconfigured: true } });
    }

    const actual = groups(input);
    const strategy = placement.spec.decisionStrategy?.groupStrategy;
    const percent =
      typeof strategy?.clustersPerDecisionGroup === "string"
        ? parseFloat(strategy.clustersPerDecisionGroup)
        : 0;
    const exact = Math.ceil((percent * selected.length) / 100);
    if (exact === Math.ceil((percent / 100) * selected.length)) return actual;
    const spec = { decisionStrategy: { groupStrategy: { ...strategy, clustersPerDecisionGroup: exact } } };
    const intended = groups({ ...input, placement: { ...placement, spec } });
    return new Difference("a percentage is worked out exactly; upstream's doubles round it up too far", {
      actual,
      intended,
    });
  },

  satisfied: ({ eligibleClusterSets, unscheduled, ...counts }: Counts) => ({
    ...satisfiedCondition({
      ...counts,
      eligibleSets: eligibleClusterSets.length,
      wanted: unscheduled > 0 ? counts.selected + unscheduled : undefined,
      rejections: [],
    }),
  }),

  misconfigured: ({ outcome }: { outcome: string }) => ({
    ...misconfiguredCondition(outcome === "Misconfigured" ? "the spec is invalid" : undefined),
  }),
};
