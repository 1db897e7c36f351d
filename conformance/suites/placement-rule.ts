import { isValidationError, type Labels } from "@kubeloom/api";
import type { ManagedCluster, PlacementRule } from "@kubeloom/api/ocm";
import {
  type Cluster,
  decidePlacementRule,
  handlesRule,
  ocm,
  type PlacementFields,
  placesLocally,
  type RuleEntry,
  selectClusters,
} from "@kubeloom/placement";
import { decodeIdentity } from "../../packages/placement/src/rule/identity.ts";
import { asSet, Difference, type Suite, unless } from "../suite.ts";

interface Input {
  readonly rule: PlacementRule;
  readonly clusters: ManagedCluster[];
  readonly allowed?: string[];
}

const fleetOf = ({ clusters }: Input) => clusters.map((cluster) => ocm.toCluster(cluster));

export const suite: Suite = {
  identity: ({ annotations }: { annotations?: Labels }) => ({ ...decodeIdentity(annotations) }),
  local: ({ placement }: { placement: PlacementFields | null }) => ({ local: placesLocally(placement) }),

  select: (input: Input, expected: { clusters?: string[] }) =>
    unless(
      isValidationError,
      () => ({ error: true }),
      () => ({
        clusters: asSet(
          selectClusters(fleetOf(input), input.rule.spec).map(({ name }) => name),
          expected.clusters,
        ),
      }),
    ),

  reconcile(input: Input, expected: { includes?: string[] }) {
    const { rule, allowed } = input;
    const options = { allowed: allowed && (({ name }: Cluster) => allowed.includes(name)) };
    const earlier = rule.status?.decisions ?? [];
    const describe = (decisions: readonly RuleEntry[], error = false) => ({
      error,
      decisions,
      count: decisions.length,
      includes: expected.includes?.filter((name) =>
        decisions.some(({ clusterName }) => clusterName === name),
      ),
    });
    if (!handlesRule(rule)) return describe(earlier);
    const actual = unless(
      isValidationError,
      () => describe(earlier, true),
      () => describe(decidePlacementRule(rule, fleetOf(input), options).decisions),
    );
    if ((rule.spec.clusterReplicas ?? 0) >= 0) return actual;
    const reason =
      "a negative clusterReplicas is misconfigured, so the decisions stay; upstream empties them";
    return new Difference(reason, { actual, intended: { error: true, decisions: earlier } });
  },
};
