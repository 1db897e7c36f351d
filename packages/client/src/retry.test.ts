import { inspect } from "node:util";
import { ConfigMap, Pod, PodDisruptionBudget } from "@kubeloom/api/core";
import { startFaultProxy } from "@kubeloom/testing";
import { expect, inject, test as base } from "vitest";
import { connect } from "./index.ts";
import { retryDelayMs } from "./retry.ts";
import { errorFromStatus } from "./status.ts";
import { newNamespace, openWatch } from "./testing.ts";

const plane = inject("plane");
const admin = await connect(plane);

const test = base.extend({
  proxy: async ({ task: _ }, use) => {
    await using proxy = await startFaultProxy(plane);
    await use(proxy);
  },
  client: async ({ proxy }, use) => {
    using client = await connect(proxy);
    await use(client);
  },
  object: async ({ task: _ }, use) =>
    use(
      await admin.create(ConfigMap, {
        metadata: { namespace: await newNamespace(admin), name: "a" },
        data: { n: "0" },
      }),
    ),
});

const merge = (body) => ({ type: "merge", body });
const another = ({ metadata }) => ({ metadata: { namespace: metadata.namespace, generateName: "b-" } });

test("Retry-After is waited out in full, with jitter", () => {
  const throttled = (header) => errorFromStatus("list", { code: 429 }, header);
  const delays = Array.from({ length: 100 }, () => retryDelayMs(throttled("8"), 1, false));
  expect([Math.min(...delays) >= 8000, Math.max(...delays) <= 10_000, new Set(delays).size > 1]).toEqual([
    true,
    true,
    true,
  ]);
  expect(throttled(new Date(Date.now() + 3_600_000).toUTCString()).retryAfterMs).toBeGreaterThan(3_000_000);
  expect(retryDelayMs(throttled("8"), 11, true)).toBeUndefined();
});

test("a throttled write and a throttled later page are sent again", async ({ proxy, client, object }) => {
  proxy.respond({ status: 429, times: 1 });
  await client.create(ConfigMap, another(object));
  proxy.respond({
    status: 429,
    headers: { "retry-after": "1" },
    times: 1,
    when: ({ query }) => query.has("continue"),
  });
  expect(await client.list(ConfigMap, { namespace: object.metadata.namespace, pageSize: 1 })).toHaveLength(2);
  expect(proxy.requests.map(({ method, query }) => (query.has("continue") ? "more" : method))).toEqual([
    "POST",
    "POST",
    "GET",
    "more",
    "more",
  ]);
});

test("a list whose snapshot expires starts again, and pages say so", async ({ proxy, client, object }) => {
  await admin.create(ConfigMap, another(object));
  const options = { namespace: object.metadata.namespace, pageSize: 1 };
  proxy.respond({ status: 410, times: 2, when: ({ query }) => query.has("continue") });
  const drain = async () => {
    for await (const _ of client.pages(ConfigMap, options));
  };
  await expect(drain()).rejects.toMatchObject({ reason: "Expired" });
  expect(await client.list(ConfigMap, options)).toHaveLength(2);
});

test.for(["", "<html>", '{"status":"ok"}', '{"metadata":{},"items":[{"metadata":{"name":"a"}}'])(
  "%j is never taken for a list",
  async (body, { proxy, client, object }) => {
    const { namespace } = object.metadata;
    proxy.respond({ status: 200, body, times: 2 });
    await expect(client.list(ConfigMap, { namespace, retry: false })).rejects.toMatchObject({
      reason: "Unreachable",
    });
    expect(await client.list(ConfigMap, { namespace })).toEqual([object]);
  },
);

test.for([
  { call: "a read", repeated: true, run: (client, object) => client.get(ConfigMap, object.metadata) },
  {
    call: "a merge patch",
    repeated: true,
    run: (client, { metadata }) => client.patch(ConfigMap, metadata, merge({ data: { n: "1" } })),
  },
  {
    call: "an apply",
    repeated: true,
    run: (client, { metadata: { namespace } }) =>
      client.apply(ConfigMap, { metadata: { namespace, name: "c" } }),
  },
  {
    call: "a dry run",
    repeated: true,
    run: (client, object) => client.create(ConfigMap, another(object), { dryRun: true }),
  },
  { call: "a create", repeated: false, run: (client, object) => client.create(ConfigMap, another(object)) },
  {
    call: "an update",
    repeated: false,
    run: (client, object) => client.update(ConfigMap, { ...object, data: {} }),
  },
  { call: "a delete", repeated: false, run: (client, object) => client.delete(ConfigMap, object.metadata) },
  {
    call: "a JSON patch",
    repeated: false,
    run: (client, { metadata }) => client.patch(ConfigMap, metadata, { type: "json", body: [] }),
  },
  {
    call: "a guarded patch",
    repeated: false,
    run: (client, { metadata }) => client.patch(ConfigMap, metadata, merge({ metadata })),
  },
  {
    call: "a read with retry off",
    repeated: false,
    run: (client, object) => client.get(ConfigMap, object.metadata, { retry: false }),
  },
  {
    call: "a watch",
    repeated: false,
    run: (client, { metadata }) => openWatch(client, ConfigMap, metadata),
  },
])(
  "$call whose reply is lost or is a 503 is repeated: $repeated",
  async ({ run, repeated }, { proxy, client, object }) => {
    const outcome = () =>
      run(client, object).then(
        () => "done",
        (error) => error.reason,
      );
    proxy.dropReplies({ times: 1 });
    expect(await outcome()).toBe(repeated ? "done" : "Unreachable");
    proxy.respond({ status: 503, times: 1 });
    expect(await outcome()).toBe(repeated ? "done" : "ServiceUnavailable");
    expect(proxy.requests).toHaveLength(repeated ? 4 : 2);
  },
);

test("a write that never left is sent again, a few times", async ({ proxy, client, object }) => {
  proxy.cut();
  await expect(client.create(ConfigMap, another(object))).rejects.toMatchObject({
    reason: "Unreachable",
    message: expect.stringContaining(proxy.server),
  });
  expect(client.stats()).toMatchObject({ requests: 4, retries: 3 });
});

test("a wait beyond the deadline is left to the caller, and a signal ends one within it", async ({
  proxy,
  client,
  object,
}) => {
  proxy.respond({ status: 429, headers: { "retry-after": "600" } });
  await expect(client.get(ConfigMap, object.metadata)).rejects.toMatchObject({
    reason: "TooManyRequests",
    retryAfterMs: 600_000,
  });
  const abort = new AbortController();
  const waiting = client.get(ConfigMap, object.metadata, { signal: abort.signal, timeoutMs: Infinity });
  await expect.poll(() => client.stats().retries).toBe(1);
  abort.abort("enough");
  await expect(waiting).rejects.toBe("enough");
});

test("what disruption budgets say about an eviction is left to the caller", async ({ client, object }) => {
  const { namespace } = object.metadata;
  const metadata = { namespace, name: "web" };
  await admin.create(Pod, { metadata, spec: { containers: [{ name: "a", image: "a" }] } });
  await admin.status.patch(
    Pod,
    metadata,
    merge({ status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] } }),
  );
  const budget = (name) =>
    admin.create(PodDisruptionBudget, {
      metadata: { namespace, name },
      spec: { minAvailable: 1, selector: {} },
    });
  const eviction = { subresource: "eviction", body: { apiVersion: "policy/v1", kind: "Eviction", metadata } };

  await budget("one");
  await expect(client.createSubresource(Pod, metadata, eviction)).rejects.toMatchObject({
    code: 429,
    retryAfterMs: 10_000,
    causes: [{ reason: "DisruptionBudget" }],
  });
  await budget("two");
  await expect(client.createSubresource(Pod, metadata, eviction, { dryRun: true })).rejects.toMatchObject({
    code: 500,
  });
  expect(client.stats().requests).toBe(2);
});

test("an error page that repeats the token does not pass it on", async ({ proxy, client }) => {
  proxy.respond({ status: 400, body: `bad header: Bearer ${plane.token}` });
  const error = await client.list(ConfigMap).catch((thrown) => thrown);
  expect(error.message).toContain("HTTP 400 bad header");
  expect(inspect(error)).not.toContain(plane.token);
});
