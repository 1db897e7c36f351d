import fc from "fast-check";
import { expect, test } from "vitest";
import {
  formatFieldSelector,
  formatSelector,
  labelMatcher,
  parseSelector,
  selectorProblems,
} from "./index.ts";

test.for([
  ["", {}, true],
  ["env=prod", { env: "prod" }, true],
  ["env!=prod", {}, true],
  ["env notin (a,b)", { env: "b" }, false],
  ["env=", {}, false],
  ["env in (a,)", { env: "" }, true],
  ["constructor", {}, false],
  ["!toString", {}, true],
  ["size>9007199254740992", { size: "9007199254740993" }, true],
  ["size<5", { size: "few" }, false],
  [{}, undefined, true],
  [{ matchLabels: { a: "1" }, matchExpressions: [{ key: "b", operator: "Exists" }] }, { a: "1" }, false],
])("%j against %j is %s", ([selector, labels, matches]) => {
  expect(labelMatcher(selector)(labels)).toBe(matches);
});

test.for([
  ["a=b,", /expected a label key but found the end/],
  ["a in b", /expected "\(" but found "b"/],
  ["a=b c", /expected "," or the end/],
  ["A.com/x=1", /the prefix of key/],
  ["a>b", /64-bit integer/],
  [undefined, /must be an object/],
])("%j is refused with its cause", ([selector, message]) => {
  expect(() => parseSelector(selector)).toThrow(message);
});

test.for([
  [{ matchExpressions: [{ key: "a", operator: "Is" }] }, "s.matchExpressions[0].operator"],
  [{ matchExpressions: [{ key: "a", operator: "In" }] }, "s.matchExpressions[0].values"],
  [{ matchExpressions: [{ key: "a", operator: "In", values: ["x", 1] }] }, "s.matchExpressions[0].values[1]"],
  [{ matchLabels: { a: "b,c=d" } }, 's.matchLabels["a"]'],
  [{ env: "prod" }, "s"],
])("the problem of %j is at %s", ([selector, field]) => {
  expect(selectorProblems(selector, "s")).toMatchObject([{ field }]);
});

test("a selector's text selects what the selector does", () => {
  const word = fc.constantFrom("a", "b", "in", "notin", "constructor");
  const value = fc.oneof(word, fc.constant(""));
  const term = fc.oneof(
    fc.record({
      key: word,
      operator: fc.constantFrom("In", "NotIn"),
      values: fc.array(value, { minLength: 1 }),
    }),
    fc.record({ key: word, operator: fc.constantFrom("Exists", "DoesNotExist") }),
  );
  fc.assert(
    fc.property(fc.array(term, { maxLength: 3 }), fc.dictionary(word, value), (matchExpressions, labels) => {
      const selector = { matchExpressions };
      expect(labelMatcher(formatSelector(selector))(labels)).toBe(labelMatcher(selector)(labels));
    }),
  );
});

test("a field value cannot add a term", () => {
  expect(formatFieldSelector({ b: { not: "x" }, a: "1,c=2" })).toBe("a=1\\,c\\=2,b!=x");
  expect(() => formatFieldSelector({ "a=1,b": "2" })).toThrow(/not a field path/);
});

test.for([{ a: undefined }, { a: true }, { a: { not: 1 } }, "a=b"])(
  "%j is refused as a field selector",
  (fields) => {
    expect(() => formatFieldSelector(fields)).toThrow(/field selector is invalid: .*must be/);
  },
);
