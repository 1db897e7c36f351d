import { keyOf, labelMatcher } from "@kubeloom/api";
import { ConfigMap } from "@kubeloom/api/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createStore } from "./index.ts";

const keys = (objects) => objects.map(({ metadata }) => keyOf(metadata)).sort();
const tags = (object) => object.tags;

test("every read agrees with a plain scan", () => {
  const word = fc.constantFrom("a", "b", "a/b", "", "__proto__", "constructor");
  const namespace = fc.constantFrom("a", "b");
  const labels = fc.dictionary(fc.constantFrom("x", "constructor"), fc.constantFrom("1", "2", ""));
  const metadata = fc.record({ namespace, name: fc.constantFrom("a", "b", "c", "constructor"), labels });
  const step = fc.record({
    remove: fc.boolean(),
    object: fc.record({ metadata, tags: fc.array(word, { maxLength: 3 }) }),
    tag: word,
    namespace: fc.option(namespace, { nil: undefined }),
    selector: fc.constantFrom("", "x=1", "x=", "x in (1,2),constructor=1", "x!=1", "constructor", "!x"),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      const store = createStore(ConfigMap, { indexes: { tags } });
      const model = new Map();
      for (const { remove, object, tag, namespace, selector } of steps) {
        const key = keyOf(object.metadata);
        expect(remove ? store.delete(object.metadata) : store.set(object)).toBe(model.get(key));
        if (remove) model.delete(key);
        else model.set(key, object);

        const inScope = [...model.values()].filter(
          (each) => !namespace || each.metadata.namespace === namespace,
        );
        const selected = inScope.filter((each) => labelMatcher(selector)(each.metadata.labels));
        expect(store.size).toBe(model.size);
        expect(keys(store.by("tags", tag, { namespace }))).toEqual(
          keys(inScope.filter((each) => each.tags.includes(tag))),
        );
        expect(keys(store.list({ namespace, labels: selector }))).toEqual(keys(selected));
      }
    }),
  );
});

test("an index added late covers what is stored, and may be added again", () => {
  const store = createStore(ConfigMap);
  store.set({ metadata: { namespace: "a", name: "b" }, tags: ["t"] });
  expect(keys(store.addIndexes({ tags }).addIndexes({ tags }).by("tags", "t"))).toEqual(["a/b"]);
  expect(() => store.addIndexes({ tags: () => "other" })).toThrow(/different index named "tags"/);
});

test("an unknown index is an error, not an empty result", () => {
  expect(() => createStore(ConfigMap).by("tags", "t")).toThrow(/ConfigMap has no index named "tags"/);
});
