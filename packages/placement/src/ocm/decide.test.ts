import fc from "fast-check";
import { expect, test } from "vitest";
import { createHub, decidePlacement } from "../index.ts";
import { samples } from "./testing.ts";

const { cluster, set, binding, placement, matching, cel, byAddOn } = samples;
const group = "cluster.open-cluster-management.io";
const now = new Date("2030-01-01T00:00:00Z");
const after = (seconds) => new Date(now.getTime() + seconds * 1000);
const decide = (spec, objects, options = {}) =>
  decidePlacement(placement("web", spec), createHub([set, binding, ...objects]), { now, ...options });
const picks = (...args) => decide(...args).selected.map(({ name }) => name);

const decisionOf = (owner, ...clusters) => ({
  apiVersion: `${group}/v1beta1`,
  kind: "PlacementDecision",
  metadata: { namespace: "default", name: `${owner}-decision-1`, labels: { [`${group}/placement`]: owner } },
  status: { decisions: clusters.map((clusterName) => ({ clusterName })) },
});
const score = (namespace, value, validUntil) => ({
  apiVersion: `${group}/v1alpha1`,
  kind: "AddOnPlacementScore",
  metadata: { namespace, name: "usage" },
  status: { scores: [{ name: "free", value }], validUntil: validUntil?.toISOString() },
});
const tainted = (name, effect) =>
  cluster(name, {}, { spec: { taints: [{ key: "down", effect, timeAdded: now.toISOString() }] } });
const abc = ["a", "b", "c"].map((name) => cluster(name));

test("the order of the hub's objects makes no difference", () => {
  const objects = [
    ...abc,
    tainted("d", "NoSelect"),
    decisionOf("web", "c"),
    decisionOf("db", "a", "c"),
    score("b", 5),
  ];
  const spec = { numberOfClusters: 2, prioritizerPolicy: { configurations: byAddOn.configurations } };
  fc.assert(
    fc.property(fc.shuffledSubarray(objects, { minLength: objects.length }), (shuffled) => {
      expect({ ...decide(spec, shuffled) }).toEqual({ ...decide(spec, objects) });
    }),
  );
  expect(picks(spec, objects)).toEqual(["b", "c"]);
});

test("Balance counts the other placements' latest decisions", () => {
  const writes = fc.array(
    fc.tuple(fc.constantFrom("web", "db", "api", "ui"), fc.subarray(["a", "b", "c", "gone"])),
  );
  fc.assert(
    fc.property(writes, (history) => {
      const hub = createHub([set, binding, ...abc]);
      const others = new Map();
      for (const [owner, names] of history) {
        hub.set(decisionOf(owner, ...names));
        if (owner !== "web") others.set(owner, names);
        const uses = (name) => [...others.values()].filter((list) => list.includes(name)).length;
        const most = Math.max(...["a", "b", "c", "gone"].map(uses));
        for (const { cluster, scores } of decidePlacement(placement("web", {}), hub).verdicts) {
          const n = uses(cluster.name);
          expect(scores.Balance).toBe(n === 0 ? 100 : 2 * Math.trunc(100 * (0.5 - n / most)));
        }
      }
    }),
    { numRuns: 50 },
  );
});

test("a hub follows changes", () => {
  const hub = createHub([set, binding, abc[1], abc[2]]);
  const pick = () => decidePlacement(placement("web", { numberOfClusters: 1 }), hub).selected[0].name;
  expect(pick()).toBe("b");
  hub.set(abc[0]);
  expect(pick()).toBe("a");
  hub.set(decisionOf("db", "a"));
  expect(pick()).toBe("b");
  hub.delete(abc[1]);
  expect(pick()).toBe("c");
  hub.delete(decisionOf("db"));
  expect(pick()).toBe("a");
});

test("an unsatisfied placement counts each reason, but not the clusters of other sets", () => {
  const objects = [
    tainted("a", "NoSelect"),
    tainted("b", "NoSelect"),
    cluster("c", { env: "dev" }),
    cluster("x", { [`${group}/clusterset`]: "other" }),
  ];
  expect(decide(cel('!("env" in managedCluster.metadata.labels)'), objects).satisfied).toMatchObject({
    reason: "NoManagedClusterMatched",
    message: expect.stringMatching(
      /^None of 3 .*: 2 \(taint down:NoSelect is not tolerated\), 1 \(CEL is false: .*\)$/,
    ),
  });
});

test("no new work is kept apart from removing work, and a timed toleration runs out", () => {
  const objects = [
    tainted("a", "NoSelectIfNew"),
    tainted("b", "NoSelectIfNew"),
    tainted("c", "NoSelect"),
    decisionOf("web", "a", "c"),
  ];
  const spec = {
    tolerations: [{ key: "down", operator: "Exists", effect: "NoSelect", tolerationSeconds: 300 }],
  };
  expect(picks(spec, objects, { now: after(20) })).toEqual(["a", "c"]);
  expect(decide(spec, objects).expiresAt).toEqual(after(300));
  expect(picks(spec, objects, { now: after(600) })).toEqual(["a"]);
});

test("a score counts until it expires, and a repeated one counts once", () => {
  const objects = [...abc, score("b", 10), score("c", 50, after(60))];
  const configurations = [3, 1].map((weight) => ({ ...byAddOn.configurations[0], weight }));
  const spec = { sortBy: "Score", prioritizerPolicy: { mode: "Exact", configurations } };
  const { groups, expiresAt } = decide(spec, objects);
  expect(groups[0].decisions[0].clusters.map((each) => [each.cluster.name, each.score])).toEqual([
    ["c", 50],
    ["b", 10],
    ["a", 0],
  ]);
  expect(picks(spec, objects, { now: expiresAt })).toEqual(["b", "a", "c"]);
  expect(decide(spec, objects, { now: expiresAt }).warnings).toHaveLength(1);
});

test("a spread can go by claim", () => {
  const inRegion = (name, value) =>
    cluster(name, {}, { status: { clusterClaims: [{ name: "region", value }] } });
  const spreadConstraints = [
    { topologyKey: "region", topologyKeyType: "Claim", whenUnsatisfiable: "DoNotSchedule" },
  ];
  const objects = [
    inRegion("a", "eu"),
    inRegion("b", "eu"),
    inRegion("c", "eu"),
    inRegion("d", "us"),
    cluster("e"),
  ];
  const result = decide({ numberOfClusters: 4, spreadPolicy: { spreadConstraints } }, objects);
  expect(result.selected.map(({ name }) => name)).toEqual(["a", "b", "d"]);
  expect(result).toMatchObject({ unscheduled: 1, satisfied: { reason: "NotAllDecisionsScheduled" } });
});

test("a percentage is exact, and zero clusters is a wish that can be met", () => {
  const fleet = Array.from({ length: 25 }, (_, i) => cluster(`c${i}`));
  const { groups } = decide(
    { decisionStrategy: { groupStrategy: { clustersPerDecisionGroup: "28%" } } },
    fleet,
  );
  expect(groups.map(({ decisions }) => decisions[0].clusters.length)).toEqual([7, 7, 7, 4]);
  expect(decide({ numberOfClusters: 0 }, fleet).satisfied.status).toBe("True");
});

test.for([
  [{ numberOfClusters: -1 }, "spec.numberOfClusters"],
  [{ tolerations: [{ value: "x" }] }, "spec.tolerations[0].operator"],
  [matching({ env: "not valid" }), "labelSelector.matchLabels"],
  [cel("nope("), "celExpressions[0]"],
  [{ prioritizerPolicy: { mode: "Other" } }, "spec.prioritizerPolicy.mode"],
  [{ prioritizerPolicy: { configurations: [{ scoreCoordinate: { type: "AddOn" } }] } }, "addOn"],
  [{ decisionStrategy: { groupStrategy: { clustersPerDecisionGroup: "5" } } }, "clustersPerDecisionGroup"],
  [
    { spreadPolicy: { spreadConstraints: [{ topologyKey: "a", topologyKeyType: "Zone" }] } },
    "topologyKeyType",
  ],
  [{ scoreRateLimit: "soon" }, "spec.scoreRateLimit"],
])("%j is misconfigured at %s", ([spec, field]) => {
  expect(() => decide(spec, abc)).toThrow(field);
});

test("an expression that is nested too deeply says so", () => {
  expect(() => decide(cel(`${"(".repeat(20_000)}true${")".repeat(20_000)}`), abc)).toThrow(
    "nested too deeply",
  );
});

test("a name that cannot be a label value is misconfigured", () => {
  expect(() => decidePlacement(placement("a".repeat(64), {}), createHub())).toThrow("metadata.name");
});

test("an expression that is too costly for the whole fleet is misconfigured", () => {
  const fleet = Array.from({ length: 100 }, (_, i) => cluster(`c${i}`));
  expect(() => decide(cel(`["ab"]${".map(s, s + s)".repeat(40)} == []`), fleet)).toThrow("costs too much");
});
