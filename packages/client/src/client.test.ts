import { inspect } from "node:util";
import { defineResource, firstServed, metadataOnly, typed } from "@kubeloom/api";
import {
  ConfigMap,
  CustomResourceDefinition,
  Event,
  Lease,
  LimitRange,
  NetworkPolicy,
  Secret,
} from "@kubeloom/api/core";
import { installCrds } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { connect } from "./index.ts";
import { newNamespace, openWatch, recordingLogger } from "./testing.ts";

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

test("get, list and watch give one shape", async () => {
  const namespace = await newNamespace(client);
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
  const namespace = await newNamespace(client);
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
  const metadata = { namespace: await newNamespace(client), name: "a" };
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
    metadata: { namespace: await newNamespace(client), name: "a" },
    spec: { podSelector: {}, ingress },
  };
  expect((await client.create(NetworkPolicy, policy)).spec.ingress).toEqual(ingress);

  const limits = [{ type: "Container", default: { cpu: "1" } }];
  expect(
    (await client.create(LimitRange, { metadata: policy.metadata, spec: { limits } })).spec.limits,
  ).toMatchObject(limits);

  const openAPIV3Schema = {
    type: "object",
    "x-kubernetes-preserve-unknown-fields": true,
    properties: { size: { type: "string", enum: ["s", "m"], default: "s" } },
  };
  const spec = {
    group: "client.example.com",
    scope: "Cluster",
    names: { kind: "Shirt", plural: "shirts" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
  };
  const crd = await client.create(
    CustomResourceDefinition,
    { metadata: { name: "shirts.client.example.com" }, spec },
    { dryRun: true },
  );
  expect(crd.spec.versions).toEqual(spec.versions);
});

test("apply keeps the characters that YAML reads differently from JSON", async () => {
  const metadata = { namespace: await newNamespace(client), name: "a" };
  for (const text of ["a\u0085b", "a \u2028 b \u2029 c", "\u007f\u009f\ufeff\ufffe\uffff🚀"]) {
    expect((await client.apply(ConfigMap, { metadata, data: { text } })).data).toEqual({ text });
  }
});

test("status is written in the way of the version that is served", async () => {
  const { metadata } = await client.create(Widget, {
    metadata: { namespace: await newNamespace(client), name: "a" },
  });
  const either = firstServed([{ ...widget("v2"), hasStatus: false }, Widget]);
  const patch = { type: "merge", body: { status: { ok: true } } };
  expect((await client.status.patch(either, metadata, patch)).status).toEqual({ ok: true });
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
    namespace: await newNamespace(client),
    signal: abort.signal,
    onOpen: () => abort.abort(reason),
  });
  await expect(watch[Symbol.asyncIterator]().next()).rejects.toBe(reason);
});

test("a watch gives no event after an abort or a close, not even one that came in the same batch", async () => {
  const namespace = await newNamespace(client);
  const create = (name) => client.create(ConfigMap, { metadata: { namespace, name } });
  const { resourceVersion } = (await create("start")).metadata;
  for (const name of "abc") await create(name);

  const batched = [];
  for await (const events of client.watchBatches(ConfigMap, { namespace, resourceVersion }))
    if (batched.push(...events.filter(({ object }) => object)) === 3) break;
  expect(batched.map(({ object }) => object.metadata.name)).toEqual(["a", "b", "c"]);

  const abort = new AbortController();
  const watch = client.watch(ConfigMap, { namespace, resourceVersion, signal: abort.signal });
  expect((await watch.next()).value).toEqual(batched[0]);
  abort.abort(new Error("enough"));
  await expect(watch.next()).rejects.toThrow("enough");

  const closing = await connect(inject("plane"));
  const closed = closing.watch(ConfigMap, { namespace, resourceVersion });
  await closed.next();
  closing.close();
  await expect(closed.next()).rejects.toThrow("the client is closed");
});

test("a strategic patch on a custom resource says what to use instead", async () => {
  const { metadata } = await client.create(Widget, {
    metadata: { namespace: await newNamespace(client), name: "a" },
  });
  await expect(client.status.patch(Widget, metadata, { type: "strategic", body: {} })).rejects.toMatchObject({
    reason: "UnsupportedMediaType",
    message: expect.stringContaining('custom resources do not take strategic patches: use a "merge"'),
  });
  await expect(client.patch(Widget, metadata, { spec: {} })).rejects.toThrow('type: must be "merge"');
});

test("JavaScript's times are good enough for Leases and Events", async () => {
  const metadata = { namespace: await newNamespace(client), name: "a" };
  const [time, stored] = ["2030-01-02T03:04:05.678Z", "2030-01-02T03:04:05.678000Z"];
  const { spec } = await client.create(Lease, {
    metadata,
    spec: { acquireTime: "2030-01-02T03:04:05Z", renewTime: new Date(time) },
  });
  expect(spec).toEqual({ acquireTime: "2030-01-02T03:04:05.000000Z", renewTime: stored });
  const event = {
    metadata,
    involvedObject: metadata,
    eventTime: time,
    reportingComponent: "a",
    reportingInstance: "a",
    action: "A",
    reason: "A",
  };
  expect((await client.create(Event, event)).eventTime).toBe(stored);
});

test("modify loses no change among competing writers, and logs conflicts quietly", async () => {
  const logger = recordingLogger();
  using writer = await connect({ ...inject("plane"), logger });
  const { metadata } = await client.create(Widget, {
    metadata: { namespace: await newNamespace(client), name: "a" },
    spec: { n: 0 },
  });
  const increment = (widget) => ({
    metadata: { namespace: metadata.namespace, name: "a" },
    spec: { n: widget.spec.n + 1 },
  });
  let conflicts = 0;
  await Promise.all(
    Array.from({ length: 6 }, () =>
      writer.modify(Widget, metadata, increment, { onConflict: () => conflicts++ }),
    ),
  );
  expect((await client.get(Widget, metadata)).spec.n).toBe(6);
  expect(conflicts).toBeGreaterThan(0);
  expect([writer.stats().conflicts, logger.lines.map((line) => line.slice(0, 5))]).toEqual([
    conflicts,
    Array(conflicts).fill("debug"),
  ]);

  const interfering = async (widget) => (
    await client.modify(Widget, metadata, increment),
    { ...widget, spec: {} }
  );
  await expect(writer.modify(Widget, metadata, interfering, { attempts: 2 })).rejects.toMatchObject({
    reason: "Conflict",
  });
  expect((await client.get(Widget, metadata)).spec.n).toBe(8);
});

test("modify writes only a change, to the object or to its status", async () => {
  using writer = await connect(inject("plane"));
  const created = await client.create(Widget, {
    metadata: { namespace: await newNamespace(client), name: "a" },
  });
  const { metadata } = created;
  for (const change of [() => undefined, (same) => same])
    expect(await writer.modify(Widget, metadata, change)).toEqual(created);
  expect(writer.stats().requests).toBe(2);
  const inPlace = (widget) => Object.assign(widget, { status: { ok: true } });
  expect((await writer.status.modify(Widget, metadata, inPlace)).status).toEqual({ ok: true });
  await expect(writer.modify(Widget, { ...metadata, name: "b" }, inPlace)).rejects.toMatchObject({
    reason: "NotFound",
  });
  await expect(
    writer.modify(metadataOnly(Widget), metadata, (partial) => ({ metadata: partial.metadata })),
  ).rejects.toThrow("would erase");
});

test.for([ConfigMap, Widget, metadataOnly(Widget)])(
  "managedFields can be left out of lists and watches of $kind",
  async (resource) => {
    const namespace = await newNamespace(client);
    const { first } = await openWatch(client, resource, { namespace, managedFields: false });
    const { metadata } = await client.create(
      { ...resource, metadataOnly: undefined },
      { metadata: { namespace, name: "a", labels: { a: "b" } } },
    );
    const { managedFields, ...rest } = metadata;
    expect(managedFields).toHaveLength(1);
    expect((await first).object.metadata).toEqual(rest);
    const [listed] = await client.list(resource, { namespace, managedFields: false });
    expect(listed.metadata).toEqual(rest);
  },
);

test("a large reply comes in batches, and the size limit is for each object", async () => {
  const namespace = await newNamespace(client);
  const add = (name, size) =>
    client.create(Widget, { metadata: { namespace, name }, spec: { text: "x".repeat(size) } });
  for (const name of "abcdefgh") await add(name, 100_000);
  using strict = await connect({ ...inject("plane"), maxObjectBytes: 150_000 });
  const pages = [];
  for await (const page of strict.pages(Widget, { namespace })) pages.push(page);
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ items }) => items.map(({ metadata }) => metadata.name)).join("")).toBe("abcdefgh");
  await expect
    .poll(() => strict.list(Widget, { namespace, resourceVersion: "0", pageSize: 1 }))
    .toHaveLength(8);

  const { first } = await openWatch(strict, Widget, {
    namespace,
    resourceVersion: pages.at(-1).resourceVersion,
  });
  const refusal = first.catch((error) => error);
  const { metadata } = await add("large", 200_000);
  const tooLarge = { reason: "ReplyTooLarge", message: expect.stringContaining("limit of 150000 bytes") };
  expect(await refusal).toMatchObject(tooLarge);
  await expect(strict.get(Widget, metadata)).rejects.toMatchObject(tooLarge);
  await expect(strict.list(Widget, { namespace })).rejects.toMatchObject(tooLarge);
  expect(strict.stats()).toMatchObject({ retries: 0, connections: 1 });
});

test("each warning is logged once", async () => {
  const logger = recordingLogger();
  using warned = await connect({ ...inject("plane"), logger });
  const object = { metadata: { namespace: "default", name: "warned" }, "a, b": 1, größe: 2 };
  for (let i = 0; i < 2; i++) await warned.create(ConfigMap, object, { dryRun: true });
  expect(logger.lines).toEqual(['warn: unknown field "a, b"', 'warn: unknown field "größe"']);
});

test.for([
  { type: "merge", body: { typo: 1 } },
  { type: "merge", body: { data: { b: "new-password!" } } },
  { type: "json", body: [{ op: "add", path: "/data/b", value: 987654321 }] },
  { type: "strategic", body: { typo: 1, stringData: { b: "new-password!" } } },
  { apply: { stringData: { b: 987654321 } } },
])("a Secret's data stays out of the error for %j", async ({ apply, ...patch }) => {
  const metadata = { namespace: await newNamespace(client), name: "a" };
  await client.create(Secret, { metadata, stringData: { a: "old-password" } });
  const write = apply
    ? client.apply(Secret, { metadata, ...apply })
    : client.patch(Secret, metadata, patch, { fieldValidation: "Strict" });
  const error = await write.catch((thrown) => thrown);
  expect(error.message).toMatch(/unknown field|illegal base64|cannot unmarshal|expected string/);
  for (const data of [btoa("old-password"), "new-password", "987654321"])
    expect(inspect(error, { depth: null })).not.toContain(data);
});

test.for([{ timeoutMs: 0 }, { silenceTimeoutMs: NaN }, { rateLimit: { perSecond: -1 } }])(
  "connect refuses %o",
  async (options) => {
    await expect(connect({ ...inject("plane"), ...options })).rejects.toThrow("must be a number above 0");
  },
);

test("an update that would write back a rounded integer is refused", async () => {
  const metadata = { namespace: await newNamespace(client), name: "a" };
  const stored = await client.create(Widget, { metadata, spec: { ids: [2 ** 60], ratio: 1e300 } });
  await expect(client.update(Widget, stored)).rejects.toThrow("spec.ids.0: an integer this large");
  const { status } = await client.status.update(Widget, { ...stored, status: { ratio: 1e300 } });
  expect(status).toEqual({ ratio: 1e300 });
});
