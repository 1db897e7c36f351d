import { once } from "node:events";
import { keyOf, labelMatcher } from "@kubeloom/api";
import { ConfigMap } from "@kubeloom/api/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { byLabel, createStore, isIndexError } from "./index.ts";

const keys = (objects) => objects.map(({ metadata }) => keyOf(metadata)).sort();
const tags = (object) => object.tags;
const named = (name, fields = {}, labels = {}) => ({ metadata: { namespace: "a", name, labels }, ...fields });

test("every read agrees with a plain scan", () => {
  const word = fc.constantFrom("a", "b", "a/b", "", "__proto__", "constructor");
  const namespace = fc.constantFrom("a", "b", undefined);
  const labels = fc.dictionary(fc.constantFrom("x", "constructor"), fc.constantFrom("1", "2", ""));
  const metadata = fc.record({
    namespace,
    name: fc.constantFrom("a", "b", "__proto__", "constructor"),
    labels,
  });
  const term = fc.constantFrom(
    "x=1",
    "x=",
    "x in (1,2)",
    "constructor=1",
    "x in (1,3,4,5,6)",
    "x!=1",
    "x notin (,2)",
    "constructor notin (2,3,4,5,6)",
    "constructor",
    "!x",
    "x>1",
  );
  const step = fc.record({
    remove: fc.constantFrom(false, false, true),
    object: fc.record({ metadata, tags: fc.array(word, { maxLength: 3 }) }),
    tag: word,
    anyOf: fc.option(
      fc.oneof(
        fc.array(word, { maxLength: 3 }),
        fc.shuffledSubarray(["a", "b", "a/b", "", "__proto__", "other"]),
      ),
    ),
    namespace,
    labels: fc.array(term, { maxLength: 2 }).map((terms) => terms.join(",")),
    crowdOut: fc.constantFrom(true, ...Array(9).fill(false)),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30, size: "max" }), (steps) => {
      const store = createStore(ConfigMap, { indexes: { tags } });
      const model = new Map();
      for (const { remove, object, tag, anyOf, namespace, labels, crowdOut } of steps) {
        const key = keyOf(object.metadata);
        expect(remove ? store.delete(object.metadata) : store.set(object)).toBe(model.get(key));
        if (remove) model.delete(key);
        else model.set(key, object);
        if (crowdOut) for (let i = 0; i < 70; i++) store.list({ labels: `other-${i}` });

        const inScope = [...model.values()].filter(
          (each) => !namespace || each.metadata.namespace === namespace,
        );
        const tagged = (tag) => inScope.filter((each) => each.tags.includes(tag));
        const used = [...new Set(inScope.flatMap(tags))].sort();
        const selected = inScope
          .filter((each) => labelMatcher(labels)(each.metadata.labels))
          .filter((each) => !anyOf || each.tags.some((tag) => anyOf.includes(tag)));
        const query = { namespace, labels, where: anyOf ? { tags: anyOf } : {} };
        expect({
          size: store.size,
          by: keys(store.by("tags", tag, { namespace })),
          list: keys(store.list(query)),
          count: store.count(query),
          keys: store.keys("tags", { namespace }).sort(),
          countBy: store.countBy("tags", { namespace }),
        }).toEqual({
          size: model.size,
          by: keys(tagged(tag)),
          list: keys(selected),
          count: selected.length,
          keys: used,
          countBy: new Map(used.map((tag) => [tag, tagged(tag).length])),
        });
      }
    }),
  );
});

test("a query visits no objects beyond its smallest set, also with a namespace or ever new label keys", () => {
  let visits = 0;
  const store = createStore(ConfigMap, { indexes: { tags } });
  for (let i = 0; i < 1000; i++) {
    const labels = { all: "yes", [`own-${i}`]: "yes" };
    const metadata = { namespace: i % 2 ? "odd" : "even", name: `n${i}`, labels };
    store.set({
      tags: [i % 2 || i === 0 ? "x" : "y"],
      get metadata() {
        visits++;
        return metadata;
      },
    });
  }
  const query = (i) => ({ labels: `all=yes,own-${i},!absent`, where: { tags: ["x", "y"] } });
  const narrow = { namespace: "even", labels: "!absent", where: { tags: "x" } };
  for (let i = 0; i < 100; i++) store.list(query(i));
  store.list(narrow);

  visits = 0;
  expect(store.count(narrow)).toBe(1);
  for (let i = 100; i < 200; i++) expect(store.count(query(i))).toBe(1);
  expect(visits).toBeLessThan(300);
});

test("a label key that was crowded out is right when it comes back", () => {
  const store = createStore(ConfigMap);
  const many = Array.from({ length: 100 }, (_, i) => `key-${i}`);
  const counts = () => new Set(many.map((key) => store.count({ labels: `${key}=v` })));
  for (const [i, name] of ["a", "b"].entries()) {
    store.set(named(name, {}, Object.fromEntries(many.map((key) => [key, "v"]))));
    expect(counts()).toEqual(new Set([i + 1]));
  }
  store.set(named("a"));
  expect(counts()).toEqual(new Set([1]));
});

test("an object that was changed in place is filed anew when it is set again", () => {
  const store = createStore(ConfigMap, { indexes: { tags } });
  const object = named("b", { tags: ["t", "u"] }, { x: "1" });
  store.set(object);
  expect(store.count({ labels: "x=1" })).toBe(1);
  object.tags[0] = "v";
  object.metadata.labels.x = "2";
  store.set(object);
  expect([store.keys("tags").sort(), store.count({ labels: "x=1" })]).toEqual([["u", "v"], 0]);
});

test("no object is under undefined", () => {
  const store = createStore(ConfigMap, { indexes: { tags } });
  store.set(named("b"));
  expect([store.by("tags", undefined), store.list({ where: { tags: undefined } })]).toEqual([[], []]);
});

test("an index added late covers what is stored, and may be added again", () => {
  const store = createStore(ConfigMap, { indexes: { app: byLabel("app") } });
  store.set(named("b", { tags: ["t"] }));
  store.addIndexes({ tags }).addIndexes({ tags, app: byLabel("app") });
  expect(keys(store.by("tags", "t"))).toEqual(["a/b"]);
  expect(() => store.addIndexes({ app: byLabel("other") })).toThrow(/different index named "app"/);
  expect(() => store.addIndexes({ more: tags, tags: () => "other" })).toThrow(/different index named "tags"/);
  expect(() => store.keys("more")).toThrow(/no index named "more"/);
});

test("an unknown index or a bad selector is an error, not an empty result", () => {
  const store = createStore(ConfigMap);
  expect(() => store.by("constructor", "t")).toThrow(/ConfigMap has no index named "constructor"/);
  expect(() => store.list({ where: { tags: "t" } })).toThrow(/no index named "tags"/);
  expect(() => store.list({ labels: "a in" })).toThrow(/label selector/);
});

test("an index that fails on an object is reported, and loses only that object", () => {
  const seen = [];
  const store = createStore(ConfigMap, {
    indexes: { first: (object) => object.tags[0], name: (object) => object.metadata.name },
    onError: (error) =>
      seen.push([
        isIndexError(error),
        error.index,
        error.object.name,
        store.count({ where: { name: error.object.name } }),
      ]),
  });
  store.set(named("good", { tags: ["t"] }));
  store.set(named("bad", { tags: ["t"] }));
  store.set(named("bad"));
  store.set(named("odd", { tags: [7] }));
  expect(seen).toEqual([
    [true, "first", "bad", 1],
    [true, "first", "odd", 1],
  ]);
  expect([store.size, keys(store.by("first", "t"))]).toEqual([3, ["a/good"]]);

  store.set(named("bad", { tags: ["t"] }));
  expect(store.countBy("first")).toEqual(new Map([["t", 2]]));
});

test("with no onError, a failing index is a process warning", async () => {
  const warned = once(process, "warning");
  createStore(ConfigMap, { indexes: { first: (object) => object.tags[0] } }).set(named("bad"));
  expect((await warned)[0].message).toMatch(/^the index "first" failed on ConfigMap a\/bad: /);
});
