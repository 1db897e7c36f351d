import fc from "fast-check";
import { expect, test } from "vitest";
import { toCached } from "./freeze.ts";

const parse = (spec) => JSON.parse(JSON.stringify({ metadata: { name: "a" }, spec }));
const isDeeplyFrozen = (value) =>
  Object.isFrozen(value) && (typeof value !== "object" || Object.values(value ?? {}).every(isDeeplyFrozen));

test("sharing never changes a value, and all of it is frozen", () => {
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, "", "a", "a: with a long ending", "b: with a long ending"),
      fc.array(tie("json"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("0", "length", "constructor", "__proto__"), tie("json")),
    ),
  }));
  fc.assert(
    fc.property(json, json, (a, b) => {
      const cached = toCached(parse(b), toCached(parse(a), undefined));
      expect(JSON.stringify(cached.spec).split("").sort()).toEqual(JSON.stringify(b).split("").sort());
      expect(isDeeplyFrozen(cached)).toBe(true);
    }),
    { numRuns: 2000 },
  );
});

test("an equal object is the old one, whatever its managedFields", () => {
  const old = toCached(parse({ list: [1, { a: 2 }] }), undefined);
  const again = parse({ list: [1, { a: 2 }] });
  again.metadata.managedFields = [{}];
  expect(toCached(again, old)).toBe(old);
});
