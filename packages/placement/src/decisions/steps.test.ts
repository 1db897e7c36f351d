import fc from "fast-check";
import { expect, test } from "vitest";
import { chunks } from "./layout.ts";
import { orderWrites } from "./steps.ts";

const objects = (names, size) =>
  chunks(names, size).map((part, i) => ({
    name: `d${i}`,
    labels: {},
    entries: part.map((clusterName) => ({ clusterName })),
  }));
const asStored = (list) => new Map(list.map(({ name, entries }) => [name, entries]));
const letters = "abcdefghijklmnop".split("");

test("a cluster that stays is listed after every write, and the end is what was wanted", () => {
  const layouts = fc.tuple(fc.shuffledSubarray(letters), fc.integer({ min: 1, max: 5 }));
  fc.assert(
    fc.property(layouts, layouts, (before, after) => {
      const stored = asStored(objects(...before));
      const wanted = objects(...after);
      const staying = before[0].filter((name) => after[0].includes(name));
      for (const { name, entries } of orderWrites(stored, wanted)) {
        stored.set(name, entries);
        const listed = [...stored.values()].flat().map(({ clusterName }) => clusterName);
        expect(staying.filter((each) => !listed.includes(each))).toEqual([]);
      }
      for (const { name, entries } of wanted) expect(stored.get(name)).toEqual(entries);
    }),
    { numRuns: 300 },
  );
});

test.for([
  { before: letters.slice(1), after: letters },
  { before: letters, after: letters.slice(1) },
])("a shift writes each object once, and never overfills one (%#)", ({ before, after }) => {
  const wanted = objects(after, 3);
  const writes = orderWrites(asStored(objects(before, 3)), wanted);
  expect(writes.toSorted((a, b) => a.name.localeCompare(b.name))).toEqual(wanted);
});
