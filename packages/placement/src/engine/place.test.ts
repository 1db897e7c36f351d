import fc from "fast-check";
import { expect, test } from "vitest";
import {
  hashTieBreak,
  matchLabels,
  mostAllocatable,
  place,
  ready,
  steady,
  summarizeRejections,
} from "../index.ts";

const cluster = (name, rest = {}) => ({ registry: "test", name, ...rest });
const names = (clusters) => clusters.map(({ name }) => name);
const inZones = (zones) => zones.map((zone, i) => cluster(`c${i}`, { labels: zone ? { zone } : {} }));

const domain = fc.option(fc.constantFrom("a", "b", "c"), { nil: undefined, freq: 8 });
const fleets = fc
  .array(fc.record({ zone: domain, rack: domain, row: domain, cpu: fc.nat(3) }), {
    maxLength: 30,
    size: "max",
  })
  .map((rows) =>
    rows.map(({ cpu, ...labels }, i) =>
      cluster(`c${i >> 1}`, { namespace: `n${i % 2}`, labels, allocatable: { cpu }, capacity: { cpu } }),
    ),
  );
const constraints = fc.array(
  fc.record({
    key: fc.constantFrom("zone", "rack", "row"),
    maxSkew: fc.integer({ min: 1, max: 2 }),
    hard: fc.boolean(),
  }),
  { maxLength: 3 },
);
const counts = fc.option(fc.nat(20), { nil: undefined });
const scorers = [mostAllocatable("cpu")];

test("every cluster gets a verdict that says why", () => {
  const fleet = [
    cluster("small", { ready: "True", allocatable: { cpu: "500m" }, capacity: { cpu: 1 } }),
    cluster("down"),
    cluster("big", { ready: "True", allocatable: { cpu: 8 }, capacity: { cpu: 8 } }),
  ];
  const decision = place(fleet, { count: 1, filters: [ready], scorers: [...scorers, steady([fleet[0]])] });
  expect(decision.verdicts).toEqual([
    { cluster: fleet[2], outcome: "selected", total: 100, scores: { "allocatable/cpu": 100, Steady: 0 } },
    { cluster: fleet[0], outcome: "outranked", total: 0, scores: { "allocatable/cpu": -100, Steady: 100 } },
    { cluster: fleet[1], outcome: "rejected", filter: "ready", reason: "it is not ready" },
  ]);
});

test("shuffled input gives the same result", () => {
  const shuffled = fleets.chain((fleet) =>
    fc.tuple(fc.constant(fleet), fc.shuffledSubarray(fleet, { minLength: fleet.length })),
  );
  fc.assert(
    fc.property(shuffled, counts, constraints, fc.boolean(), ([fleet, other], count, spread, hashed) => {
      const tieBreak = hashed ? hashTieBreak("web") : undefined;
      const options = { count, spread, scorers, tieBreak, filters: [matchLabels("row!=c")] };
      expect({ ...place(other, options) }).toEqual({ ...place(fleet, options) });
      expect(place(fleet, options).verdicts).toHaveLength(fleet.length);
    }),
  );
});

function skew(selected, eligible, key) {
  const sizes = [...new Set(eligible.map(({ labels }) => labels[key]))].map(
    (value) => selected.filter(({ labels }) => labels[key] === value).length,
  );
  return Math.max(...sizes) - Math.min(...sizes);
}

test("a hard spread is never broken, and stops only when no cluster fits", () => {
  fc.assert(
    fc.property(fleets, counts, constraints, (fleet, count, spread) => {
      const { selected } = place(fleet, { count, spread, scorers });
      const hard = spread.filter((each) => each.hard);
      const eligible = fleet.filter(({ labels }) => hard.every(({ key }) => labels[key]));
      const holds = (chosen) => hard.every(({ key, maxSkew }) => skew(chosen, eligible, key) <= maxSkew);
      expect(holds(selected)).toBe(true);
      expect(selected.filter((each) => !eligible.includes(each))).toEqual([]);
      const fitting = eligible.filter((each) => !selected.includes(each) && holds([...selected, each]));
      expect(selected.length === count ? [] : fitting).toEqual([]);
    }),
    { numRuns: 500 },
  );
});

test("a hard spread takes the best cluster that fits, each time", () => {
  fc.assert(
    fc.property(fleets, counts, constraints, (fleet, count, given) => {
      const spread = given.map((each) => ({ ...each, hard: true }));
      const eligible = fleet.filter(({ labels }) => spread.every(({ key }) => labels[key]));
      const ranked = place(eligible, { scorers }).selected;
      const picks = [];
      const fits = (each) =>
        !picks.includes(each) &&
        spread.every(({ key, maxSkew }) => skew([...picks, each], eligible, key) <= maxSkew);
      while (picks.length !== count && ranked.some(fits)) picks.push(ranked.find(fits));
      expect(place(fleet, { count, spread, scorers }).selected).toEqual(
        ranked.filter((each) => picks.includes(each)),
      );
    }),
  );
});

test("a best-effort spread stays as even as it can, and takes clusters without the key last", () => {
  const fleet = inZones([undefined, "a", "a", "a", "b", "b", "c"]);
  const pick = (count) => names(place(fleet, { count, spread: [{ key: "zone" }] }).selected);
  expect(pick(3)).toEqual(["c1", "c4", "c6"]);
  expect(pick(5)).toEqual(["c1", "c2", "c4", "c5", "c6"]);
  expect(pick(6)).not.toContain("c0");
  expect(pick(7)).toHaveLength(7);
});

test("verdicts name the spread that held a cluster back", () => {
  const verdicts = (count) =>
    place(inZones(["a", "a", "a", "b"]), { count, spread: [{ key: "zone", hard: true }] }).verdicts;
  expect(verdicts(2)[2]).toMatchObject({
    outcome: "outranked",
    reason: "it gave way to the spread over label zone",
  });
  expect(verdicts(4)[3]).toMatchObject({
    outcome: "rejected",
    reason: "it would break the spread over label zone",
  });
});

test("the hash tie-break shares equal clusters evenly, and a lost cluster moves only its own workloads", () => {
  const fleet = inZones(Array.from({ length: 10 }));
  const picks = (clusters) =>
    Array.from(
      { length: 1000 },
      (_, i) => place(clusters, { count: 1, tieBreak: hashTieBreak(`app-${i}`) }).selected[0],
    );
  const before = picks(fleet);
  for (const each of fleet)
    expect(Math.abs(before.filter((pick) => pick === each).length - 100)).toBeLessThan(35);
  expect(picks(fleet.slice(1)).filter((pick, i) => pick !== before[i] && before[i] !== fleet[0])).toEqual([]);
});

test("the summary of rejections has a bounded size", () => {
  const wordy = { name: "wordy", reject: ({ name }) => name.repeat(500) };
  const text = summarizeRejections(
    place(inZones(Array.from({ length: 1000 })), { filters: [wordy] }).rejections,
  );
  expect(text.length).toBeLessThan(900);
  expect(text).toContain("995 (other reasons)");
});

test("bad options and bad scorers are refused", () => {
  const fleet = [cluster("a")];
  expect(() => place(fleet, { count: -1 })).toThrow("count");
  expect(() => place(fleet, { spread: [{ key: "zone", maxSkew: 0 }] })).toThrow("spread[0].maxSkew");
  expect(() => place(fleet, { scorers: [{ name: "odd", score: () => [NaN] }] })).toThrow("scorer odd");
  expect(() => place(fleet, { scorers: [{ name: "short", score: () => [] }] })).toThrow("scorer short");
});
