import { metadataOnly } from "@kubeloom/api";
import { ConfigMap } from "@kubeloom/api/core";
import { test } from "vitest";
import { sandbox } from "./test-fixtures.ts";

const names = (objects) => objects.map(({ metadata }) => metadata.name).sort();

test.concurrent("an index can be added late or twice, and a wrong one is an error", async (context) => {
  const { expect } = context;
  const { namespace, put, replica } = await sandbox(context, ConfigMap);
  const { operator, cache, logs } = await replica();
  await put("broken");
  await cache.waitFor(await put("a", { data: { pool: "edge" } }));
  expect(() => cache.by("pool", "edge")).toThrow(/no index named "pool": add it/);

  const indexes = { pool: ({ data }) => data.pool };
  operator.cache(ConfigMap, { namespace, indexes });
  expect(operator.cache(ConfigMap, { namespace, indexes })).toBe(cache);
  expect(names(cache.by("pool", "edge"))).toEqual(["a"]);
  expect(cache.countBy("pool")).toEqual(new Map([["edge", 1]]));
  expect(logs).toMatchObject([{ level: "error", msg: "an index function failed" }]);
  expect(() => operator.cache(ConfigMap, { namespace, indexes: { pool: () => "x" } })).toThrow(
    /different index/,
  );
});

test.concurrent("a cache offers no way to change its store", async (context) => {
  const { expect } = context;
  const { cache } = await (await sandbox(context, ConfigMap)).replica();
  const reads = ["size", "get", "list", "by", "count", "countBy", "keys"];
  const controls = Object.keys(cache);
  const fromStore = Object.getOwnPropertyNames(cache).filter((name) => !controls.includes(name));
  expect(fromStore.sort()).toEqual(reads.sort());
});

test.concurrent(
  "a cache by selector follows objects in and out, and does not wait for strangers",
  async (context) => {
    const { expect } = context;
    const { namespace, put, remove, replica } = await sandbox(context, ConfigMap);
    const { operator } = await replica();
    const cache = operator.cache(ConfigMap, { namespace, labels: "env=prod" });
    const named = operator.cache(ConfigMap, { namespace, fields: { "metadata.name": "b" } });
    await cache.waitFor(await put("a", {}, { labels: { env: "prod" } }));
    const b = await put("b");
    await Promise.all([cache.waitFor(b), named.waitFor(b)]);
    expect([names(cache.list()), names(named.list())]).toEqual([["a"], ["b"]]);
    await cache.waitFor(await put("a", {}, { labels: { env: "dev" } }));
    await remove("b");
    await named.waitForDeletion(b);
    expect([cache.size, named.size]).toEqual([0, 0]);
  },
);

test.concurrent("cut-down objects keep their metadata, and cannot be stored", async (context) => {
  const { expect } = context;
  const { admin, namespace, put, get, replica } = await sandbox(context, ConfigMap);
  const { operator } = await replica();
  const projected = operator.cache(ConfigMap, {
    namespace,
    project: ({ data }) => ({ data: { small: data.small } }),
  });
  const bare = operator.cache(metadataOnly(ConfigMap), { namespace });
  const written = await put("a", { data: { small: "1", large: "2" } });
  for (const [cache, data] of [
    [projected, { small: "1" }],
    [bare, undefined],
  ]) {
    await cache.waitFor(written);
    const object = cache.get(written.metadata);
    expect([object.metadata.uid, object.data]).toEqual([written.metadata.uid, data]);
    await expect(admin.update(ConfigMap, { ...object })).rejects.toThrow(/Partial/);
  }
  expect(await get("a")).toEqual(written);
});

test.concurrent(
  "a controller on another client's cache reads and writes through that client",
  async (context) => {
    const { expect } = context;
    const { namespace, put, get, replica } = await sandbox(context, ConfigMap);
    const [home, remote] = [await replica(), await replica()];
    const cache = home.operator.cache(ConfigMap, { namespace, client: remote.client });
    expect(cache).not.toBe(home.cache);
    home.proxy.cut();
    home.operator
      .controller(cache)
      .finalize("example.com/hold", () => {})
      .reconcile(() => {});
    await put("a");
    await expect.poll(() => get("a")).toMatchObject({ metadata: { finalizers: ["example.com/hold"] } });
    expect(() => home.operator.removeCache(cache)).toThrow(/controller configmap uses it/);
  },
);

test.concurrent(
  "a label selector and a field selector that read the same share no cache",
  async (context) => {
    const { expect } = context;
    const { namespace, put, replica } = await sandbox(context, ConfigMap);
    const pairs = { "metadata.name": "named" };
    await put("named");
    await put("labelled", {}, { labels: pairs });
    const { operator } = await replica();
    const caches = [{ labels: { matchLabels: pairs } }, { fields: pairs }].map((scope) =>
      operator.cache(ConfigMap, { namespace, ...scope }),
    );
    await Promise.all(caches.map((cache) => cache.whenSynced()));
    expect(caches.map((cache) => names(cache.list()))).toEqual([["labelled"], ["named"]]);
  },
);
