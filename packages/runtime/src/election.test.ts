import { spawn } from "node:child_process";
import { once } from "node:events";
import { ConfigMap, Lease } from "@kubeloom/api/core";
import { createUser, findBinaries, startFaultProxy } from "@kubeloom/testing";
import { expect, inject, test, vi } from "vitest";
import { createOperator } from "./index.ts";
import { sandbox } from "./test-fixtures.ts";

vi.setConfig({ maxConcurrency: 10 });
const plane = inject("plane");
const { kubeControllerManager } = await findBinaries();
/** For tests that wait for a Lease to run out, or outlast one. In the others none ever does. */
const brief = { leaseDurationMs: 9000, renewDeadlineMs: 8500, retryPeriodMs: 250 };
const lasting = { leaseDurationMs: 300_000, renewDeadlineMs: 200_000, retryPeriodMs: 250 };

async function electorate(context, timings = lasting) {
  const box = await sandbox(context, ConfigMap);
  const { admin, namespace } = box;
  await box.put("a");
  async function candidate(identity, { reconcile, concurrency, ...options } = {}) {
    const replica = await box.replica({ leaderElection: { namespace, identity, ...timings }, ...options });
    const seen = [];
    replica.operator.controller(replica.cache, { concurrency }).reconcile((object, run) => {
      seen.push(object);
      return reconcile?.(object, run);
    });
    const working = () => context.expect.poll(() => seen.length).toBeGreaterThan(0);
    return { ...replica, seen, working };
  }
  return {
    ...box,
    candidate,
    lease: async (name = "test") => (await admin.get(Lease, { namespace, name }))?.spec,
  };
}

const leaseReads = ({ requests }) =>
  requests.filter(({ method, path }) => method === "GET" && path.includes("/leases/")).length;

test.concurrent.skipIf(!kubeControllerManager)(
  "a Lease passes to and from kube-controller-manager",
  async (context) => {
    const { expect } = context;
    const { namespace, candidate, lease } = await electorate(context, brief);
    const outlasts = async () => {
      const until = Date.now() + brief.leaseDurationMs + 1000;
      await expect
        .poll(async () => Date.parse((await lease()).renewTime), { interval: 250 })
        .toBeGreaterThan(until);
    };
    const first = await candidate("first");
    await first.working();

    await using proxy = await startFaultProxy(plane);
    const flags = {
      kubeconfig: proxy.kubeconfig,
      controllers: "tokencleaner",
      "secure-port": 0,
      "leader-elect-resource-namespace": namespace,
      "leader-elect-resource-name": "test",
      "leader-elect-lease-duration": "9s",
      "leader-elect-renew-deadline": "8s",
      "leader-elect-retry-period": "250ms",
    };
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const manager = spawn(kubeControllerManager, args, { stdio: "ignore" });
    context.onTestFinished(() => void manager.kill("SIGKILL"));
    await expect.poll(() => leaseReads(proxy)).toBeGreaterThan(0);
    await outlasts();
    expect(await lease()).toMatchObject({ holderIdentity: "first", leaseTransitions: 0 });

    await first.stop();
    await expect
      .poll(lease)
      .toMatchObject({ holderIdentity: expect.stringContaining("_"), leaseTransitions: 1 });
    const second = await candidate("second");
    await outlasts();
    expect(second.seen).toEqual([]);

    manager.kill("SIGKILL");
    await second.working();
    expect(await lease()).toMatchObject({ holderIdentity: "second", leaseTransitions: 2 });
  },
);

test.concurrent(
  "a leader that is cut off stops writing before the next starts, and can lead again",
  async (context) => {
    const { expect } = context;
    const { admin, candidate, get } = await electorate(context, brief);
    const refusals = [];
    const first = await candidate("first", {
      async reconcile({ metadata }, { signal, fence }) {
        if (refusals.length > 0) return;
        await once(signal, "abort");
        await fence(admin)
          .delete(ConfigMap, metadata)
          .catch(({ reason }) => refusals.push(reason));
      },
    });
    await first.working();
    let refusedBefore;
    const second = await candidate("second", { reconcile: () => void (refusedBefore ??= [...refusals]) });
    first.proxy.cut();
    await second.working();
    expect(refusedBefore).toEqual(["LeaseLost"]);
    expect(await get("a")).toBeDefined();

    first.proxy.heal();
    await second.stop();
    await expect.poll(() => first.seen).toHaveLength(2);
  },
);

test.concurrent(
  "a released Lease is taken by a standby, which first catches up on what its watch has missed",
  async (context) => {
    const { expect } = context;
    const { candidate, lease, put } = await electorate(context);
    const first = await candidate("first", { httpAddress: "127.0.0.1:0" });
    await first.working();
    expect((await lease()).renewTime).toMatch(/\.\d{6}Z$/);
    expect((await first.http("/metrics")).body).toContain('leader_election_master_status{name="test"} 1');
    const second = await candidate("second");
    await second.cache.whenSynced();
    await expect.poll(() => leaseReads(second.proxy)).toBeGreaterThan(1);
    second.proxy.delayWatchEvents(600_000);
    await put("a", { data: { last: "write" } });
    await first.stop();
    expect((await lease()).holderIdentity).not.toBe("first");
    await second.working();
    expect(second.seen).toMatchObject([{ data: { last: "write" } }]);
  },
);

test.concurrent("a replica that wins at its first attempt catches up too", async (context) => {
  const { expect } = context;
  const { candidate, put, replica } = await electorate(context);
  const first = await candidate("first");
  await first.working();
  const { client, proxy } = await replica();
  const gate = new EventTarget();
  const vacated = once(gate, "open");
  const slowToAsk = { ...client, get: (...args) => vacated.then(() => client.get(...args)) };
  const second = await candidate("second", { client: slowToAsk });
  try {
    await second.cache.whenSynced();
    proxy.delayWatchEvents(600_000);
    await put("a", { data: { last: "write" } });
    await first.stop();
  } finally {
    gate.dispatchEvent(new Event("open"));
  }
  await second.working();
  expect(second.seen).toMatchObject([{ data: { last: "write" } }]);
});

test.concurrent(
  "a run that ignores the stop keeps the Lease from being released, and cannot write",
  async (context) => {
    const { expect } = context;
    const { candidate, lease } = await electorate(context);
    let write;
    const leader = await candidate("leader", {
      stopTimeoutMs: 50,
      reconcile({ metadata }, { client }) {
        write = () =>
          client.modify(ConfigMap, metadata, (current) => ({ ...current, data: { late: "yes" } }));
        return new Promise(() => {});
      },
    });
    await leader.working();
    await leader.stop();
    expect(await lease()).toMatchObject({ holderIdentity: "leader" });
    await expect(write()).rejects.toMatchObject({ name: "RunAbortedError", reason: "Stopped" });
  },
);

test.concurrent(
  "a replica that never led neither reconciles nor writes, even as it stops",
  async (context) => {
    const { expect } = context;
    const { candidate } = await electorate(context);
    await (await candidate("leader")).working();
    const standby = await candidate("standby");
    await standby.cache.whenSynced();
    await expect.poll(() => leaseReads(standby.proxy)).toBeGreaterThan(1);
    await standby.stop();
    expect([standby.seen, standby.proxy.requests.filter(({ method }) => method !== "GET")]).toEqual([[], []]);
  },
);

test.concurrent("renewals pass 5,000 requests that wait for the rate limit", async (context) => {
  const { expect } = context;
  const { candidate, lease } = await electorate(context, brief);
  let signal;
  const leader = await candidate("leader", {
    connection: { rateLimit: { perSecond: 5, burst: 5 } },
    stopTimeoutMs: 1,
    async reconcile({ metadata }, run) {
      signal ??= run.signal;
      await Promise.all(Array.from({ length: 5000 }, () => run.client.get(ConfigMap, metadata)));
    },
  });
  await leader.working();
  const until = Date.now() + brief.leaseDurationMs;
  await expect
    .poll(async () => Date.parse((await lease()).renewTime), { interval: 250 })
    .toBeGreaterThan(until);
  expect(signal.aborted).toBe(false);
});

test.concurrent("a Lease that cannot be written is an error in the log and in readiness", async (context) => {
  const { expect } = context;
  const { candidate } = await electorate(context);
  const rules = [{ apiGroups: ["*"], resources: ["configmaps", "leases"], verbs: ["get", "list", "watch"] }];
  const { logs, http } = await candidate("x", {
    access: await createUser(plane, { rules }),
    httpAddress: "127.0.0.1:0",
  });
  const body = expect.stringMatching(/leader election: cannot create leases/);
  await expect.poll(() => http("/readyz")).toEqual({ status: 500, body });
  expect(logs.filter(({ level }) => level === "error")).toMatchObject([
    { msg: "cannot use the Lease, retrying" },
  ]);
});

test.concurrent("a standby does not trust a Lease that has gone back in time", async (context) => {
  const { expect } = context;
  const { admin, namespace, candidate } = await electorate(context);
  const write = (spec) => admin.apply(Lease, { metadata: { namespace, name: "test" }, spec });
  await write({ holderIdentity: "other", leaseDurationSeconds: 600, leaseTransitions: 5 });
  const { operator, proxy, logs } = await candidate("standby");
  await expect.poll(() => logs).toContainEqual(expect.objectContaining({ holder: "other" }));
  await write({ holderIdentity: "standby", leaseDurationSeconds: 600, leaseTransitions: 4 });
  const reads = leaseReads(proxy);
  await expect.poll(() => leaseReads(proxy)).toBeGreaterThan(reads + 2);
  expect(operator.isLeader).toBe(false);
});

test.concurrent(
  "each shard has its own Lease and objects, and an object can move between them",
  async (context) => {
    const { expect } = context;
    const { candidate, lease, put } = await electorate(context);
    await put("b", {}, { labels: { zone: "east" } });
    const east = await candidate("one", { shard: { name: "east", labels: "zone=east" } });
    const rest = await candidate("two", { shard: { name: "rest", labels: "zone!=east" } });
    await Promise.all([east.working(), rest.working()]);
    await put("a", {}, { labels: { zone: "east" } });
    const names = ({ seen }) => seen.map(({ metadata }) => metadata.name);
    await expect.poll(() => names(east)).toEqual(["b", "a"]);
    await rest.operator.settled();
    expect(names(rest)).toEqual(["a"]);
    expect([await lease("test-east"), await lease("test-rest")]).toMatchObject([
      { holderIdentity: "one" },
      { holderIdentity: "two" },
    ]);
  },
);

test("timings under which two replicas could lead are refused", () => {
  const leaderElection = { leaseDurationMs: 5000 };
  expect(() => createOperator({ name: "test", leaderElection })).toThrow(
    /leaseDurationMs: must be above renewDeadlineMs/,
  );
});
