import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ConfigMap, Namespace } from "@kubeloom/api/core";
import { startFaultProxy } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { connect } from "../index.ts";
import { newNamespace, openWatch } from "../testing.ts";

const plane = inject("plane");
const admin = await connect(plane);
/** From here on, a watch's first event is the creation of one ConfigMap. */
async function history() {
  const { name, resourceVersion } = (await admin.get(Namespace, { name: await newNamespace(admin) }))
    .metadata;
  await admin.create(ConfigMap, { metadata: { namespace: name, name: "a" } });
  return { namespace: name, resourceVersion };
}
const times = (count, make) => Promise.all(Array.from({ length: count }, make));
const read = (client, options) => client.get(Namespace, { name: "default" }, options);

async function runProgram(program) {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--expose-gc", "--import=tsx", "--input-type=module", "-e", program],
    {
      cwd: new URL("../../../..", import.meta.url),
      env: { ...process.env, KUBECONFIG: plane.kubeconfig },
      timeout: 50_000,
    },
  );
  return stdout;
}

test("a silent connection is dropped and counted, and a quiet one is kept", async () => {
  await using proxy = await startFaultProxy(plane, { passthrough: true });
  const namespace = await newNamespace(admin);
  using quiet = await connect({ ...plane, silenceTimeoutMs: 6000 });
  using client = await connect({ kubeconfig: proxy.kubeconfig, silenceTimeoutMs: 6000 });
  const kept = await openWatch(quiet, ConfigMap, { namespace });
  const deaf = await openWatch(client, ConfigMap, { namespace });
  proxy.blackHole();
  const reading = read(client);
  await expect(deaf.first).rejects.toMatchObject({
    reason: "Unreachable",
    message: expect.stringContaining("went silent"),
  });
  expect(await reading).toMatchObject({ kind: "Namespace" });
  expect(client.stats()).toMatchObject({ silentConnections: 1, connections: 1 });

  await client.create(ConfigMap, { metadata: { namespace, name: "a" } });
  expect(await kept.first).toMatchObject({ type: "ADDED" });
});

test("a watch whose connection is lost fails, and one that the server ends does not", async () => {
  await using proxy = await startFaultProxy(plane);
  using client = await connect(proxy);
  const options = { namespace: await newNamespace(admin) };
  const ended = await openWatch(client, ConfigMap, options);
  proxy.endWatches();
  expect(await ended.first).toBeUndefined();
  const expired = await openWatch(client, ConfigMap, options);
  proxy.endWatches({ errorCode: 410 });
  await expect(expired.first).rejects.toMatchObject({ reason: "Expired" });
  const lost = await openWatch(client, ConfigMap, options);
  proxy.reset();
  await expect(lost.first).rejects.toMatchObject({ reason: "Unreachable" });
});

test("250 watches work at once, on three connections", async () => {
  using client = await connect(plane);
  const namespace = await newNamespace(admin);
  const { resourceVersion } = (await admin.get(Namespace, { name: namespace })).metadata;
  const watches = await times(250, () => openWatch(client, ConfigMap, { namespace, resourceVersion }));
  await client.create(ConfigMap, { metadata: { namespace, name: "a" } });
  for (const { first } of watches) expect(await first).toMatchObject({ type: "ADDED" });
  expect(client.stats().connections).toBe(3);
});

test("200 watches in turn and 1,000 reads share one connection, which closing ends", async () => {
  await using proxy = await startFaultProxy(plane, { passthrough: true });
  const client = await connect(proxy);
  const from = await history();
  for (let i = 0; i < 200; i++) await (await openWatch(client, ConfigMap, from)).first;
  for (let i = 0; i < 20; i++) await times(50, () => read(client));
  expect(proxy.connections()).toEqual({ open: 1, total: 1 });

  const { first } = await openWatch(client, ConfigMap, { namespace: await newNamespace(admin) });
  client.close();
  await expect(first).rejects.toThrow("the client is closed");
  await expect(read(client)).rejects.toThrow("the client is closed");
  await expect.poll(() => proxy.connections().open).toBe(0);
});

test("closing a client as its reply arrives does not crash the process", async () => {
  const program = `
    const { connect } = await import(${JSON.stringify(new URL("../index.ts", import.meta.url))});
    const { Namespace } = await import("@kubeloom/api/core");
    const { startFaultProxy } = await import("@kubeloom/testing");
    await Promise.all([1, 2, 3].map(async () => {
      for (let i = 0; i < 40; i++) {
        const proxy = await startFaultProxy(${JSON.stringify(plane)}, { passthrough: true });
        const client = await connect(proxy);
        await client.get(Namespace, { name: "default" });
        await client.get(Namespace, { name: "default" }, { priority: true });
        client.close();
        await proxy.stop();
        if (i % 4 === 0) gc();
      }
    }));
    console.log("survived");`;
  expect(await runProgram(program)).toBe("survived\n");
});

test("broken connections leave no sockets behind", async () => {
  await using proxy = await startFaultProxy(plane, { passthrough: true });
  using client = await connect(proxy);
  for (let i = 0; i < 20; i++) {
    const { first } = await openWatch(client, ConfigMap, { namespace: "absent" });
    proxy.reset();
    await expect(first).rejects.toMatchObject({ reason: "Unreachable" });
  }
  await expect.poll(() => client.stats().connections).toBe(0);
});

test("priority calls pass the rate limit and a stuck connection", async () => {
  await using proxy = await startFaultProxy(plane, { passthrough: true });
  using client = await connect({ kubeconfig: proxy.kubeconfig, rateLimit: { perSecond: 0.001, burst: 2 } });
  await read(client);
  proxy.blackHole();
  const backlog = Array.from({ length: 5000 }, () => read(client).catch((error) => error.message));
  expect(await read(client, { priority: true })).toMatchObject({ kind: "Namespace" });
  expect(client.stats().requests).toBe(3);
  client.close();
  expect([...new Set(await Promise.all(backlog))]).toEqual([expect.stringContaining("the client is closed")]);
});

test("after a priority call gets no answer, the next has a new connection", async () => {
  await using proxy = await startFaultProxy(plane, { passthrough: true });
  using client = await connect({ kubeconfig: proxy.kubeconfig, silenceTimeoutMs: 600_000 });
  await read(client, { priority: true });
  proxy.blackHole({ alsoNew: true });
  await expect(read(client, { priority: true, timeoutMs: 50 })).rejects.toThrow("no answer within 50 ms");
  await expect(read(client, { priority: true, timeoutMs: 200 })).rejects.toThrow(
    "no connection within 200 ms",
  );
  proxy.heal();
  expect(await read(client, { priority: true })).toMatchObject({ kind: "Namespace" });
});

test("requests that wait for the rate limit go in order, and one that gives up leaves its turn", async () => {
  await using proxy = await startFaultProxy(plane);
  using client = await connect({ kubeconfig: proxy.kubeconfig, rateLimit: { perSecond: 50, burst: 1 } });
  const abort = new AbortController();
  const calls = ["a", "b", "c", "d"].map((name) =>
    client.get(Namespace, { name }, name === "c" ? { signal: abort.signal } : {}),
  );
  abort.abort();
  await Promise.allSettled(calls);
  expect(proxy.requests.map(({ path }) => path.at(-1))).toEqual(["a", "b", "d"]);
});

test("a program ends by itself, with a client left open or closed in mid-watch", async () => {
  const program = `
    const { connect } = await import(${JSON.stringify(new URL("../index.ts", import.meta.url))});
    const { ConfigMap, Namespace } = await import("@kubeloom/api/core");
    const from = ${JSON.stringify(await history())};
    const [idle, closed] = [await connect(), await connect()];
    console.log((await idle.get(Namespace, { name: "default" }, { priority: true })).kind);
    for await (const { type } of idle.watch(ConfigMap, from)) break;
    await closed.watch(ConfigMap, from).next();
    closed.close();`;
  expect(await runProgram(program)).toBe("Namespace\n");
});
