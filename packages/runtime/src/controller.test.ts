import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { controllerReference } from "@kubeloom/api";
import { ConfigMap, Event, Lease } from "@kubeloom/api/core";
import { installCrds, startFaultProxy } from "@kubeloom/testing";
import { inject, test, vi } from "vitest";
import { generationChanged, TerminalError } from "./index.ts";
import { newKind, sandbox } from "./test-fixtures.ts";

vi.setConfig({ maxConcurrency: 10 });
const Thing = newKind();
await installCrds(inject("plane"), { resources: [Thing] });

function gate() {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}

test.concurrent("updates during a slow run are merged into one run after it", async (context) => {
  const { expect } = context;
  const { put, replica } = await sandbox(context, Thing);
  const { operator, cache } = await replica();
  const { opened, open } = gate();
  const log = [];
  operator.controller(cache, { concurrency: 4 }).reconcile(async ({ spec }) => {
    log.push(`start ${spec.n}`);
    await opened;
    log.push(`end ${spec.n}`);
  });
  await put("a", { spec: { n: 0 } });
  await expect.poll(() => log).toHaveLength(1);
  for (let n = 1; n <= 20; n++) await cache.waitFor(await put("a", { spec: { n } }));
  open();
  await operator.settled();
  expect(log).toEqual(["start 0", "end 0", "start 20", "end 20"]);
});

test.concurrent(
  "a slow object holds up the others only in a controller with concurrency 1",
  async (context) => {
    const { expect } = context;
    const { put, replica } = await sandbox(context, ConfigMap);
    const { operator, cache } = await replica();
    const { opened, open } = gate();
    const started = { 1: [], 4: [] };
    for (const concurrency of [1, 4]) {
      operator.controller(cache, { concurrency }).reconcile(async ({ metadata: { name } }) => {
        started[concurrency].push(name);
        if (name === "slow") await opened;
      });
    }
    await put("slow");
    await expect.poll(() => started).toEqual({ 1: ["slow"], 4: ["slow"] });
    await put("slow", { data: { again: "yes" } });
    await Promise.all(Array.from({ length: 100 }, (_, i) => put(`quick-${i}`)));
    await expect.poll(() => new Set(started[4]).size).toBe(101);
    expect([started[1], started[4].length]).toEqual([["slow"], 101]);
    open();
    await expect.poll(() => new Set(started[1]).size).toBe(101);
  },
);

test.concurrent(
  "waiting for its own writes leaves exactly one child, however far the watches lag",
  async (context) => {
    const { expect } = context;
    const { admin, namespace, put, replica } = await sandbox(context, Thing);
    const { operator, cache, proxy } = await replica();
    const children = operator.cache(ConfigMap, { namespace });
    await operator.settled();
    proxy.delayWatchEvents(2000);
    let runs = 0;
    operator
      .controller(cache)
      .owns(children)
      .reconcile(async (thing, { client }) => {
        if (children.size === 0) {
          const metadata = {
            namespace,
            generateName: "child-",
            ownerReferences: [controllerReference(thing)],
          };
          const child = await client.create(ConfigMap, { metadata });
          const written = await client.status.update(Thing, {
            ...thing,
            status: { child: child.metadata.name },
          });
          await Promise.all([children.waitFor(child), cache.waitFor(written)]);
        }
        if (++runs === 1) return { requeueAfterMs: 0 };
      });
    await put("a");
    await operator.settled();
    expect(runs).toBeGreaterThan(1);
    expect(await admin.list(ConfigMap, { namespace })).toHaveLength(1);
  },
);

test.concurrent(
  "results are counted under controller-runtime's names, and conflicts quietly",
  async (context) => {
    const { expect } = context;
    const { put, replica } = await sandbox(context, Thing);
    const stale = await put("a");
    await put("a", { spec: { n: 1 } });
    const { operator, cache, logs, http } = await replica({ httpAddress: "127.0.0.1:0" });
    const steps = [
      ({ client }) => client.update(Thing, stale),
      () => ({ requeueAfterMs: 1 }),
      () => Promise.reject(new TerminalError("no")),
    ];
    operator.controller(cache).reconcile((_, run) => steps.shift()(run));
    await operator.settled();
    expect(logs.filter(({ key }) => key)).toMatchObject([
      { level: "debug" },
      { level: "error", error: "no" },
    ]);
    expect((await http("/metrics")).body.split("\n")).toEqual(
      expect.arrayContaining([
        'controller_runtime_reconcile_total{controller="thing",result="error"} 2',
        'controller_runtime_reconcile_total{controller="thing",result="requeue_after"} 1',
        'controller_runtime_reconcile_total{controller="thing",result="success"} 0',
        'controller_runtime_reconcile_errors_total{controller="thing"} 2',
        'controller_runtime_terminal_reconcile_errors_total{controller="thing"} 1',
        'controller_runtime_reconcile_time_seconds_count{controller="thing"} 3',
        'controller_runtime_max_concurrent_reconciles{controller="thing"} 1',
        'workqueue_adds_total{name="thing",controller="thing"} 3',
        'workqueue_depth{name="thing",controller="thing"} 0',
        'kubeloom_reconcile_conflicts_total{controller="thing"} 1',
      ]),
    );

    expect((await http("/healthz")).status).toBe(200);
    operator.addCheck("healthz", "disk", () => Promise.reject(new Error("full")));
    expect(await http("/healthz")).toEqual({ status: 500, body: "disk: full\n" });
  },
);

test.concurrent(
  "two controllers' conditions both stand, and a predicate skips their writes",
  async (context) => {
    const { expect } = context;
    const { put, get, replica } = await sandbox(context, Thing);
    const { operator, cache } = await replica();
    let runs = 0;
    for (const type of ["One", "Two"]) {
      operator.controller(cache, { when: generationChanged }).reconcile(async (_, { setCondition }) => {
        runs++;
        await setCondition({ type, status: "False", reason: "Working", message: "" });
        await setCondition({ type, status: "True", reason: "Done", message: "" });
      });
    }
    await put("a", { spec: {} });
    await operator.settled();
    const conditions = (await get("a")).status.conditions.map(
      (c) => `${c.type} ${c.status} ${c.observedGeneration}`,
    );
    expect([conditions.sort(), runs]).toEqual([["One True 1", "Two True 1"], 2]);
  },
);

test.concurrent("a condition is written once on a kind with no status subresource", async (context) => {
  const { expect } = context;
  const Plain = newKind({ hasStatus: false });
  await installCrds(inject("plane"), { resources: [Plain] });
  const { put, get, replica } = await sandbox(context, Plain);
  const { operator, cache } = await replica();
  let runs = 0;
  operator.controller(cache).reconcile(async (_, { setCondition }) => {
    if (++runs < 5) await setCondition({ type: "Ready", status: "True", reason: "Done", message: "" });
  });
  await put("a");
  await operator.settled();
  expect(await get("a")).toMatchObject({
    metadata: { generation: 2 },
    status: { conditions: [{ type: "Ready" }] },
  });
});

test.concurrent("a clean-up starts from the newest object, and may report its progress", async (context) => {
  const { expect } = context;
  const { put, get, remove, replica } = await sandbox(context, Thing);
  const finalizers = ["example.com/ours"];
  await put("a", { spec: { disk: "old" } }, { finalizers });
  await remove("a");
  const { operator, cache, proxy, logs } = await replica();
  await cache.whenSynced();
  proxy.delayWatchEvents(600_000);
  await put("a", { spec: { disk: "new" } }, { finalizers });
  const cleaned = [];
  operator
    .controller(cache)
    .finalize(finalizers[0], async ({ spec }, { setCondition }) => {
      cleaned.push(spec.disk);
      for (const reason of ["Started", "Finished"]) {
        await setCondition({ type: "Ready", status: "False", reason, message: "" });
      }
    })
    .reconcile(() => {});
  await expect
    .poll(() => logs)
    .toContainEqual(expect.objectContaining({ msg: "reconcile failed, retrying" }));
  proxy.heal();
  proxy.reset();
  await expect.poll(() => get("a")).toBeUndefined();
  await operator.settled();
  expect(cleaned).toEqual(["new"]);
});

test.concurrent("Events recorded at once are merged, and written before a stop ends", async (context) => {
  const { expect } = context;
  const { admin, namespace, put, replica } = await sandbox(context, Thing);
  const { operator, cache, stop } = await replica();
  const { opened, open } = gate();
  operator.controller(cache).reconcile((_, { events }) => {
    for (let i = 0; i < 50; i++) void events.normal("Seen", "again");
    open();
  });
  await put("a");
  await opened;
  await stop();
  expect(await admin.list(Event, { namespace })).toMatchObject([
    { count: 50, involvedObject: { kind: "Thing" } },
  ]);
});

test.concurrent("a process outlives a reset, drains on SIGTERM and ends by itself", async (context) => {
  const { expect } = context;
  const { admin, namespace, put, get } = await sandbox(context, ConfigMap);
  await using proxy = await startFaultProxy(inject("plane"));
  const program = `
    import { once } from "node:events";
    import { ConfigMap } from "@kubeloom/api/core";
    import { connect } from "@kubeloom/client";
    import { createOperator } from "@kubeloom/runtime";
    const [kubeconfig, namespace] = process.argv.slice(1);
    const options = { name: "test", leaderElection: { namespace }, httpAddress: "127.0.0.1:0" };
    const operator = createOperator({ ...options, client: await connect({ kubeconfig }) });
    operator.controller(operator.cache(ConfigMap, { namespace })).reconcile(async ({ metadata }, { client }) => {
      const terminated = once(process, "SIGTERM");
      console.log("working");
      await terminated;
      await client.patch(ConfigMap, metadata, { type: "merge", body: { data: { drained: "yes" } } });
    });
    await operator.run();`;
  const args = ["--import", "tsx", "--input-type=module", "--eval", program, proxy.kubeconfig, namespace];
  const child = spawn(process.execPath, args, { cwd: new URL("../../..", import.meta.url) });
  context.onTestFinished(() => void child.kill("SIGKILL"));
  const [exited, log] = [once(child, "exit"), text(child.stderr)];
  await expect.poll(() => proxy.requests.some(({ watch }) => watch), { timeout: 60_000 }).toBe(true);
  proxy.reset();
  await put("a");
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  expect(await exited, await log).toEqual([0, null]);
  expect((await get("a")).data).toEqual({ drained: "yes" });
  expect((await admin.get(Lease, { namespace, name: "test" })).spec.holderIdentity, await log).toBe("");
});
