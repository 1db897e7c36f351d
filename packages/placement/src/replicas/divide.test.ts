import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { divideRanked, divideReplicas } from "./divide.ts";
import { sum } from "./webster.ts";

const counts = ({ assignments }) => Object.fromEntries(assignments.map((each) => [each.name, each.replicas]));
const clustersWith = (field, values) =>
  Object.entries(values).map(([name, value]) => ({ name, [field]: value }));
const divide = (clusters, options) => counts(divideReplicas(clusters, options));

test("duplicating gives every cluster the full count, as far as it fits", () => {
  const options = { strategy: "Duplicated", replicas: 5 };
  const division = divideReplicas(
    [{ name: "a" }, { name: "b", free: 3 }, { name: "c", maxReplicas: 4 }],
    options,
  );
  expect([counts(division), division.shortfall]).toEqual([{ a: 5, b: 3, c: 4 }, 3]);
  expect(divideReplicas([], options).shortfall).toBe(5);
});

test("a cluster weighs what it says, or else the most that a matching rule says", () => {
  const labels = { tier: "gold" };
  const clusters = [
    { name: "a", labels },
    { name: "b", labels },
    { name: "c", labels, weight: 1 },
    { name: "d" },
  ];
  const weights = [
    { labels: "tier=gold", weight: 3 },
    { clusterNames: ["a"], weight: 6 },
    { clusterNames: ["b"], weight: 2 },
  ];
  expect(divide(clusters, { strategy: "StaticWeight", replicas: 10, weights })).toEqual({ a: 6, b: 3, c: 1 });
});

test("what a full cluster cannot take goes to the others that have a weight", () => {
  const clusters = [
    { name: "a", weight: 9, free: 2 },
    { name: "b", weight: 1, maxReplicas: 5 },
    { name: "c" },
  ];
  const division = divideReplicas(clusters, { strategy: "StaticWeight", replicas: 10 });
  expect([counts(division), division.shortfall]).toEqual([{ a: 2, b: 5 }, 3]);
});

test("a minimum is a floor, not a bonus, and is shared evenly when replicas are too few", () => {
  const clusters = clustersWith("weight", { a: 10, b: 5, c: 0 });
  const options = { strategy: "StaticWeight", minReplicas: 2 };
  expect(divide(clusters, { ...options, replicas: 17 })).toEqual({ a: 10, b: 5, c: 2 });
  const short = divideReplicas(clusters, { ...options, replicas: 4 });
  expect([counts(short), short.belowMinimum]).toEqual([{ a: 2, b: 1, c: 1 }, [{ name: "b" }, { name: "c" }]]);
});

test.for([
  { change: "nothing", options: {}, expected: { a: 4 } },
  { change: "growth", options: { replicas: 8 }, expected: { a: 5, b: 3 } },
  { change: "a fresh run", options: { fresh: true }, expected: { a: 2, b: 2 } },
  { change: "a new minimum", options: { minReplicas: 1 }, expected: { a: 3, b: 1 } },
  { change: "a new maximum", options: { maxReplicas: 3 }, expected: { a: 3, b: 1 } },
])("dynamic weights move only what $change calls for", ({ options, expected }) => {
  const base = { strategy: "DynamicWeight", replicas: 4, previous: [{ name: "a", replicas: 4 }] };
  expect(divide(clustersWith("free", { a: 4, b: 12 }), { ...base, ...options })).toEqual(expected);
});

test("aggregating uses the fewest clusters, and those in use first", () => {
  const clusters = clustersWith("free", { a: 6, b: 8, c: 10 });
  const options = { strategy: "Aggregated", replicas: 12 };
  expect(divide(clusters, options)).toEqual({ b: 5, c: 7 });
  expect(divide(clusters, { ...options, previous: [{ name: "a", replicas: 7 }] })).toEqual({ a: 12 });
});

test("aggregating picks among equal clusters by name, or by rank where one is given", () => {
  const clusters = clustersWith("free", { c: 6, b: 6, a: 6 });
  const options = { strategy: "Aggregated", replicas: 7 };
  expect(divide(clusters, options)).toEqual({ a: 4, b: 3 });
  expect(counts(divideRanked(clusters, options))).toEqual({ b: 4, c: 3 });
});

test("a rule with an empty list of names matches by its labels alone", () => {
  const clusters = [{ name: "a", labels: { tier: "gold" } }, { name: "b" }];
  const weights = [{ clusterNames: [], labels: "tier=gold", weight: 1 }];
  expect(divide(clusters, { strategy: "StaticWeight", replicas: 4, weights })).toEqual({ a: 4 });
});

test("namesakes in other namespaces and registries are other clusters", () => {
  const ids = [
    { registry: "capi", namespace: "x", name: "a" },
    { registry: "capi", namespace: "y", name: "a" },
    { registry: "ocm", name: "a" },
  ];
  const previous = [{ ...ids[1], replicas: 3 }];
  const clusters = ids.map((id) => ({ ...id, free: 9 }));
  expect(divideReplicas(clusters, { strategy: "Aggregated", replicas: 3, previous }).assignments).toEqual(
    previous,
  );
});

test("the uid decides which end of the name order wins a tie", () => {
  const winner = (uid) =>
    divide([{ name: "a" }, { name: "b" }], { strategy: "StaticWeight", replicas: 1, uid });
  expect(["", "uid-1", "uid-2"].map(winner)).toEqual([{ a: 1 }, { b: 1 }, { a: 1 }]);
});

test.for([
  [[], { replicas: 1.5 }, "replicas: must be a whole number from 0 to 2147483648, not 1.5"],
  [[], { strategy: "Spread" }, "strategy: must be one of"],
  [[], { weights: [{ labels: "a in", weight: 1 }] }, "label selector"],
  [[], { previous: [{ name: "a", replicas: -1 }] }, "previous[a].replicas"],
  [[{ name: "a", weight: "2" }], {}, "clusters[a].weight: must be a whole number"],
  [[{ name: "a" }, { name: "a" }], {}, "clusters[a]: is listed twice"],
  [[{ name: "a", maxReplicas: 1 }], { minReplicas: 2 }, "2 is more than the maximum of 1"],
  [[{ name: "a" }], { strategy: "Aggregated" }, "clusters[a].free: Aggregated needs"],
])("bad input is refused: %j %j", ([clusters, options, message]) => {
  expect(() => divideReplicas(clusters, { strategy: "StaticWeight", replicas: 1, ...options })).toThrow(
    message,
  );
});

describe.for(["StaticWeight", "DynamicWeight", "Aggregated"])("%s", (strategy) => {
  const count = fc.oneof(fc.nat(12), fc.nat(12), fc.nat(2 ** 29));
  const maybe = fc.option(count, { nil: undefined, freq: 2 });
  const name = fc.constantFrom(..."abcdefg");
  const byName = { selector: (each) => each.name };
  const clusters = fc.uniqueArray(
    fc.record({ name, weight: count, free: count, minReplicas: maybe, span: maybe }).map((each) => ({
      ...each,
      maxReplicas: each.span === undefined ? undefined : each.span + (each.minReplicas ?? 0),
    })),
    byName,
  );
  const options = fc.record({
    strategy: fc.constant(strategy),
    replicas: count,
    previous: fc.uniqueArray(fc.record({ name, replicas: count }), byName),
    fresh: fc.boolean(),
    uid: fc.string(),
  });
  const check = (...property) => fc.assert(fc.property(clusters, options, ...property), { numRuns: 300 });

  test("replicas add up, within every limit, and fall short only when all clusters are full", () => {
    check((clusters, options) => {
      const division = divideReplicas(clusters, options);
      const [given, held] = [counts(division), counts({ assignments: options.previous })];
      const weighted = strategy === "StaticWeight" && clusters.some(({ weight }) => weight > 0);
      const limits = clusters.map(({ name, weight, free, minReplicas = 0, maxReplicas = Infinity }) => {
        const most = Math.min(free + (held[name] ?? 0), weighted && weight === 0 ? minReplicas : maxReplicas);
        return { count: given[name] ?? 0, least: Math.min(minReplicas, most), most };
      });
      const enough = options.replicas >= sum(limits.map(({ least }) => least));
      expect(sum(Object.values(given)) + division.shortfall).toBe(options.replicas);
      expect(division.shortfall).toBe(Math.max(0, options.replicas - sum(limits.map(({ most }) => most))));
      expect(limits.filter(({ count, least, most }) => count > most || (enough && count < least))).toEqual(
        [],
      );
    });
  });

  test("the order of the input does not matter", () => {
    check(fc.gen(), (clusters, options, gen) => {
      const shuffle = (list) => gen(fc.shuffledSubarray, list, { minLength: list.length });
      const shuffled = divideReplicas(shuffle(clusters), { ...options, previous: shuffle(options.previous) });
      expect(shuffled).toEqual(divideReplicas(clusters, options));
    });
  });

  test("raising the total never lowers a count", () => {
    check(count, (clusters, options, more) => {
      const before = divideReplicas(clusters, options);
      const [held, given] = [counts({ assignments: options.previous }), counts(before)];
      const roomLeft = clusters.map((each) => ({
        ...each,
        free: each.free + (held[each.name] ?? 0) - (given[each.name] ?? 0),
      }));
      const next = { ...options, previous: before.assignments, fresh: false };
      const after = divide(roomLeft, { ...next, replicas: options.replicas + more });
      expect(before.assignments.filter(({ name, replicas }) => replicas > (after[name] ?? 0))).toEqual([]);
    });
  });
});
