import fc from "fast-check";
import { expect, test } from "vitest";
import { decidePlacementRule, placesLocally, selectClusters } from "../index.ts";

const fleet = [
  { name: "c10", labels: { env: "prod" }, conditions: { Ready: "True" }, allocatable: { cpu: "4" } },
  {
    name: "c2",
    labels: { env: "prod", name: "alias" },
    conditions: { Ready: "False" },
    allocatable: { cpu: "4000m" },
  },
  { name: "c3", labels: { env: "dev" }, allocatable: { cpu: 8 } },
  { name: "gone", labels: { env: "prod" }, terminating: true },
].map((cluster) => ({ registry: "ocm", ...cluster }));

const ruleWith = (spec, earlier = []) => ({
  kind: "PlacementRule",
  metadata: { namespace: "shop", name: "web" },
  spec,
  status: { decisions: earlier.map((name) => ({ clusterName: name, clusterNamespace: name })) },
});
const broken = { matchExpressions: [{ key: "env", operator: "Is" }] };

const table = [
  { spec: {}, picks: ["c10", "c2", "c3"] },
  { spec: { clusters: [{ name: "c3" }, { name: "gone" }], clusterSelector: broken }, picks: ["c3"] },
  { spec: { clusterSelector: { matchLabels: { env: "prod" } } }, picks: ["c10", "c2"] },
  { spec: { clusterConditions: [{ type: "Ready", status: "True" }] }, picks: ["c10"] },
  { spec: { clusterConditions: [{ type: "Ready", status: "Unknown" }] }, picks: ["c3"] },
  { spec: { clusterConditions: [{ type: "OK" }] }, picks: ["c10", "c2", "c3"] },
  { spec: { clusterConditions: [{ type: "Ready" }] }, picks: ["c3"] },
  { spec: { clusterReplicas: 0, clusterSelector: broken }, earlier: ["c2"], picks: [] },
  { spec: { clusterReplicas: 2 }, earlier: ["c3"], picks: ["c10", "c3"] },
  { spec: { clusterReplicas: 1 }, earlier: ["gone", "c3", "c2"], picks: ["c3"] },
  { spec: { resourceHint: { type: "cpu" } }, earlier: ["c2"], picks: ["c3", "c2", "c10"] },
  {
    spec: { resourceHint: { type: "cpu", order: "asc" }, clusterReplicas: 1 },
    earlier: ["c3"],
    picks: ["c10"],
  },
];

test.for(table)("%j, in any order of clusters, and again after storing that", ({ spec, earlier, picks }) => {
  fc.assert(
    fc.property(fc.shuffledSubarray(fleet, { minLength: fleet.length }), (clusters) => {
      for (const stored of [earlier, picks]) {
        const { decisions } = decidePlacementRule(ruleWith(spec, stored), clusters);
        expect(decisions.map(({ clusterName }) => clusterName)).toEqual(picks);
      }
    }),
    { numRuns: 10 },
  );
});

test("a misconfigured rule is refused with its name and field", () => {
  expect(() => decidePlacementRule(ruleWith({ clusterSelector: broken }), fleet)).toThrow(
    "PlacementRule shop/web is invalid: spec.clusterSelector.matchExpressions[0].operator",
  );
  expect(() => decidePlacementRule(ruleWith({ clusterReplicas: -1 }), fleet)).toThrow("spec.clusterReplicas");
});

test("namesakes keep their namespaces, and are reported", () => {
  const twins = ["b", "a"].map((namespace) => ({ registry: "clusternet", namespace, name: "edge" }));
  expect(decidePlacementRule(ruleWith({ clusters: [{ name: "edge" }] }), twins)).toMatchObject({
    decisions: [{ clusterNamespace: "a" }, { clusterNamespace: "b" }],
    warnings: [expect.stringContaining("several clusters are named edge")],
  });
});

test("names match the object's name, or a label when asked", () => {
  const placement = { clusters: [{ name: "alias" }] };
  expect(selectClusters(fleet, placement)).toEqual([]);
  expect(selectClusters(fleet, placement, { nameLabel: "name" })).toEqual([fleet[1]]);
});

test("placement is local only when it says so", () => {
  expect([undefined, {}, { local: false }, { local: true }].map(placesLocally)).toEqual([
    false,
    false,
    false,
    true,
  ]);
});
