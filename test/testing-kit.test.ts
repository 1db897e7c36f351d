// The test kit's helpers are tried through the client, which the kit itself cannot depend on.
import { randomUUID } from "node:crypto";
import { ConfigMap, Event, Namespace, Pod } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { compactEtcd, createUser, startControlPlane, startFaultProxy, startKubelet } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";

const plane = inject("plane");
const admin = await connect(plane);
const once = { retry: false };
const newNamespace = async () =>
  (await admin.create(Namespace, { metadata: { name: randomUUID() } })).metadata.name;

async function drain(events) {
  const seen = [];
  for await (const event of events) seen.push(event);
  return seen;
}

test("the proxy answers in the server's place, loses replies, and splits them", async () => {
  await using proxy = await startFaultProxy(plane);
  using client = await connect(proxy);
  const metadata = { namespace: await newNamespace(), name: "a" };

  proxy.respond({ status: 429, headers: { "retry-after": "8" }, times: 1 });
  await expect(client.get(ConfigMap, metadata, once)).rejects.toMatchObject({
    code: 429,
    retryAfterMs: 8000,
  });
  proxy.dropReplies({ when: ({ method }) => method === "POST" });
  await expect(client.create(ConfigMap, { metadata, data: { a: "é" } }, once)).rejects.toMatchObject({
    reason: "Unreachable",
  });
  proxy.splitChunks(1);
  expect((await client.get(ConfigMap, metadata)).data).toEqual({ a: "é" });
  expect(proxy.requests.map(({ method }) => method)).toEqual(["GET", "POST", "GET"]);

  await client.delete(ConfigMap, metadata, { dryRun: true });
  expect(await client.get(ConfigMap, metadata)).toBeDefined();
});

test("the proxy ends watches, cleanly or with an error", async () => {
  await using proxy = await startFaultProxy(plane);
  using client = await connect(proxy);
  const watch = async (onOpen) => drain(client.watch(ConfigMap, { namespace: await newNamespace(), onOpen }));
  expect(await watch(() => proxy.endWatches())).toEqual([]);
  await expect(watch(() => proxy.endWatches({ errorCode: 500 }))).rejects.toMatchObject({ code: 500 });
  await expect(watch(() => proxy.reset())).rejects.toMatchObject({ reason: "Unreachable" });
});

test("the proxy cuts and silences connections until it is healed", async () => {
  await using proxy = await startFaultProxy(plane, { passthrough: true });
  using client = await connect(proxy);
  const read = (options) => client.get(Namespace, { name: "default" }, { ...once, ...options });
  await read();
  proxy.blackHole();
  await expect(read({ timeoutMs: 100 })).rejects.toMatchObject({ reason: "Timeout" });
  proxy.cut();
  await expect(read()).rejects.toMatchObject({ reason: "Unreachable" });
  proxy.heal();
  proxy.delay(20);
  expect(await read()).toBeDefined();
  expect(proxy.connections().open).toBe(1);
});

test("a user may do only what its rules say", async () => {
  const namespace = await newNamespace();
  const user = await createUser(plane, {
    namespace,
    rules: [{ apiGroups: [""], resources: ["configmaps"], verbs: ["list"] }],
  });
  using client = await connect(user);
  expect(await client.list(ConfigMap, { namespace })).toEqual([]);
  await expect(client.list(ConfigMap)).rejects.toMatchObject({ reason: "Forbidden" });
  await user.setRules([]);
  await expect(client.list(ConfigMap, { namespace })).rejects.toMatchObject({ reason: "Forbidden" });
});

test("the kubelet runs a pod and finishes its deletion", async () => {
  const metadata = { namespace: await newNamespace(), name: "a" };
  await using _ = startKubelet(admin, { namespace: metadata.namespace });
  await admin.create(Pod, {
    metadata,
    spec: { nodeName: randomUUID(), containers: [{ name: "a", image: "a" }] },
  });
  await expect.poll(async () => (await admin.get(Pod, metadata)).status.phase).toBe("Running");
  await admin.delete(Pod, metadata);
  await expect.poll(() => admin.get(Pod, metadata)).toBeUndefined();
});

test("a restore takes the cluster back, and compaction expires a version", async () => {
  await using own = await startControlPlane();
  using client = await connect(own);
  const create = (name) => client.create(ConfigMap, { metadata: { namespace: "default", name } });
  const { resourceVersion } = (await create("kept")).metadata;
  const restore = await own.backUp();
  await create("lost");
  await restore();
  expect(await client.list(ConfigMap, { namespace: "default" })).toMatchObject([
    { metadata: { name: "kept" } },
  ]);

  await compactEtcd(own.access);
  await expect(drain(client.watch(Event, { resourceVersion }))).rejects.toMatchObject({ reason: "Expired" });
});
