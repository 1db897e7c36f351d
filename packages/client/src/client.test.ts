import { randomUUID } from "node:crypto";
import { defineResource, firstServed, metadataOnly, typed } from "@kubeloom/api";
import { ConfigMap, Namespace, NetworkPolicy } from "@kubeloom/api/core";
import { installCrds } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { connect } from "./index.ts";

const widget = (version) =>
  defineResource({
    apiVersion: `client.example.com/${version}`,
    kind: "Widget",
    plural: "widgets",
    scope: "Namespaced",
    schema: typed(),
  });
const Widget = widget("v1");
await installCrds(inject("plane"), { resources: [Widget] });
const client = await connect(inject("plane"));

async function newNamespace() {
  return (await client.create(Namespace, { metadata: { name: randomUUID() } })).metadata.name;
}

test("get, list and watch give one shape", async () => {
  const namespace = await newNamespace();
  const { value: empty } = await client.pages(ConfigMap, { namespace })[Symbol.asyncIterator]().next();
  const created = await client.create(ConfigMap, {
    metadata: { namespace, name: "a" },
    data: { text: "naïve 🚀" },
  });
  expect(created).toMatchObject({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { creationTimestamp: expect.any(String) },
  });
  expect(await client.get(ConfigMap, created.metadata)).toEqual(created);
  expect(await client.list(ConfigMap, { namespace })).toEqual([created]);

  await client.delete(ConfigMap, created.metadata);
  const events = [];
  for await (const event of client.watch(ConfigMap, { namespace, resourceVersion: empty.resourceVersion })) {
    if (event.type !== "BOOKMARK" && events.push(event) === 2) break;
  }
  expect(events).toMatchObject([{ type: "ADDED", object: created }, { type: "DELETED" }]);
});

test("lists are paged and selected", async () => {
  const namespace = await newNamespace();
  for (const name of "abcde")
    await client.create(Widget, { metadata: { namespace, name, labels: { name } } });
  const sizes = [];
  for await (const { items } of client.pages(Widget, { namespace, pageSize: 2 })) sizes.push(items.length);
  expect(sizes).toEqual([2, 2, 1]);
  const options = { namespace, labels: "name in (a,b)", fields: { "metadata.name": { not: "a" } } };
  expect(await client.list(metadataOnly(Widget), options)).toMatchObject([
    { kind: "PartialObjectMetadata", metadata: { name: "b" } },
  ]);
});

test("each kind of write does what it says", async () => {
  const metadata = { namespace: await newNamespace(), name: "a" };
  const created = await client.create(Widget, { metadata, spec: { a: 1, b: 2 } });
  await client.patch(Widget, metadata, { type: "merge", body: { spec: { a: null } } });
  await client.patch(Widget, metadata, { type: "json", body: [{ op: "add", path: "/spec/c", value: 3 }] });
  await client.patch(Widget, metadata, { type: "merge", body: { spec: { dry: 1 } } }, { dryRun: true });
  await client.apply(Widget, { metadata, spec: { d: 4 } });
  await client.apply(Widget, { metadata, spec: { e: 5 } });
  const latest = await client.status.patch(Widget, metadata, {
    type: "merge",
    body: { status: { ok: true } },
  });
  expect([latest.spec, latest.status]).toEqual([{ b: 2, c: 3, e: 5 }, { ok: true }]);

  await expect(client.update(Widget, created)).rejects.toMatchObject({ reason: "Conflict", code: 409 });
  await expect(client.create(Widget, { metadata })).rejects.toMatchObject({ reason: "AlreadyExists" });
  await expect(
    client.apply(Widget, { metadata, spec: { e: 6 } }, { fieldManager: "other" }),
  ).rejects.toMatchObject({ reason: "Conflict" });
  expect((await client.update(Widget, { ...latest, spec: { f: 6 } })).spec).toEqual({ f: 6 });
  expect([await client.delete(Widget, metadata), await client.delete(Widget, metadata)]).toEqual([
    true,
    false,
  ]);
  expect(await client.get(Widget, metadata)).toBeUndefined();
});

test("fields that client-node's models rename reach the server", async () => {
  const ingress = [{ from: [{ podSelector: { matchLabels: { a: "b" } } }] }];
  const policy = {
    metadata: { namespace: await newNamespace(), name: "a" },
    spec: { podSelector: {}, ingress },
  };
  expect((await client.create(NetworkPolicy, policy)).spec.ingress).toEqual(ingress);
});

test("a kind that is not served is told apart from a missing object", async () => {
  const ref = { namespace: "default", name: "absent" };
  await expect(client.get(widget("v2"), ref)).rejects.toMatchObject({ reason: "NotServed" });
  expect(await client.discover(widget("v2"))).toBeUndefined();
  const newest = firstServed([widget("v2"), Widget]);
  expect(await client.discover(newest)).toMatchObject({
    apiVersion: Widget.apiVersion,
    subresources: ["status"],
  });
  expect(await client.get(newest, ref)).toBeUndefined();
});

test.for([
  { name: "" },
  { name: undefined },
  { name: ".." },
  { name: "a/b" },
  { namespace: undefined },
  { namespace: "" },
])("deleting %j is refused before it can address anything else", async (ref) => {
  const deletion = client.delete(Widget, { namespace: "default", name: "a", ...ref });
  await expect(deletion).rejects.toMatchObject({ name: "ValidationError" });
});

test("an abort ends a watch with the signal's reason", async () => {
  const abort = new AbortController();
  const reason = new Error("enough");
  const watch = client.watch(ConfigMap, {
    namespace: await newNamespace(),
    signal: abort.signal,
    onOpen: () => abort.abort(reason),
  });
  await expect(watch[Symbol.asyncIterator]().next()).rejects.toBe(reason);
});
