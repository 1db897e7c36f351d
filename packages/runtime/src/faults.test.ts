import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { ConfigMap, CustomResourceDefinition, Event } from "@kubeloom/api/core";
import { compactEtcd, createUser, installCrds, startControlPlane } from "@kubeloom/testing";
import { describe, inject, test, vi } from "vitest";
import { newKind, sandbox } from "./test-fixtures.ts";

vi.setConfig({ maxConcurrency: 8 });
const plane = inject("plane");
const text = "žluťoučký kůň 🧵";
const readConfigMaps = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["list", "watch"] }];

/** Three cached objects. `change` updates one, deletes one and creates one. */
async function watching(context, { plane: on = plane, ...options } = {}) {
  const { expect } = context;
  const box = await sandbox(context, ConfigMap, on);
  for (const name of ["kept", "updated", "deleted"]) await box.put(name);
  const replica = await box.replica(options);
  const { cache, changes } = replica;
  await cache.whenSynced();
  changes.length = 0;
  return {
    ...box,
    ...replica,
    async change() {
      await box.put("updated", { data: { text } });
      await box.remove("deleted");
      await box.put("created");
    },
    async converged() {
      await expect
        .poll(() => changes.toSorted())
        .toEqual(["added created", "deleted deleted", "updated updated"]);
      const listed = await box.admin.list(ConfigMap, { namespace: box.namespace, managedFields: false });
      expect(new Set(cache.list())).toEqual(new Set(listed));
      return cache.status;
    },
  };
}

describe.concurrent("a cache converges, and tells each change once,", () => {
  test("through a restart of the API server and a restore of etcd", async (context) => {
    const { expect } = context;
    await using own = await startControlPlane();
    const rig = await watching(context, { plane: own.access });
    rig.proxy.cut();
    await own.restartApiServer();
    await rig.change();
    rig.proxy.heal();
    await rig.converged();

    // `early` sees no outage, but finds the server behind. `late` returns when it has passed that version again.
    const [early, late] = [await rig.replica(), await rig.replica()];
    const restore = await own.backUp();
    await rig.remove("kept");
    await Promise.all(Array.from({ length: 100 }, (_, n) => rig.put("lost", { data: { n: `${n}` } })));
    const lost = await rig.put("lost");
    await Promise.all([rig, early, late].map(({ cache }) => cache.waitFor(lost)));
    early.proxy.respond({ status: 429 });
    early.proxy.reset();
    late.proxy.cut();
    await restore();
    early.proxy.heal();
    const names = ({ cache }) =>
      cache
        .list()
        .map(({ metadata }) => metadata.name)
        .sort();
    for (const each of [rig, early])
      await expect.poll(() => names(each)).toEqual(["created", "kept", "updated"]);
    for (let n = 0, version = 0; version <= Number(lost.metadata.resourceVersion); n++) {
      version = Number((await rig.put("updated", { data: { n: `${n}` } })).metadata.resourceVersion);
    }
    late.proxy.heal();
    await expect.poll(() => names(late)).toEqual(["created", "kept", "updated"]);
  }, 180_000);

  test("when its CRD is deleted and installed again, until it is removed", async (context) => {
    const { expect } = context;
    const Thing = newKind();
    await installCrds(plane, { resources: [Thing] });
    const { admin, put, replica } = await sandbox(context, Thing);
    const { operator, cache, changes } = await replica();
    await cache.waitFor(await put("first"));
    await admin.delete(CustomResourceDefinition, { name: `things.${Thing.group}` });
    await expect.poll(() => cache.status.state).toBe("not-served");
    await expect
      .poll(() => admin.get(CustomResourceDefinition, { name: `things.${Thing.group}` }))
      .toBeUndefined();
    await installCrds(plane, { resources: [Thing] });
    await cache.waitFor(await put("second"));
    expect(changes).toEqual(["added first", "deleted first", "added second"]);

    operator.removeCache(cache);
    expect(() => cache.list()).toThrow(/was removed/);
  });

  test("with no fault", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    await rig.change();
    expect(await rig.converged()).toMatchObject({ relists: 0, reconnects: 0, errors: 0 });
  });

  test("after a connection reset", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    rig.proxy.reset();
    await rig.change();
    expect(await rig.converged()).toMatchObject({ relists: 0, reconnects: 1, lastError: undefined });
  });

  test("after a silent black hole, which a metric counts", async (context) => {
    const { expect } = context;
    const rig = await watching(context, {
      connection: { silenceTimeoutMs: 5000 },
      httpAddress: "127.0.0.1:0",
    });
    rig.proxy.blackHole();
    await rig.change();
    expect(await rig.converged()).toMatchObject({ relists: 0 });
    expect((await rig.http("/metrics")).body).toMatch(/^kubeloom_cache_errors_total{.*} [1-9]/m);
  });

  test("after a compaction, with a recreated object as a delete and then an add", async (context) => {
    const { expect } = context;
    const { namespace, put, remove, replica } = await sandbox(context, Event);
    const about = { involvedObject: { namespace } };
    for (const name of ["kept", "deleted", "recreated"]) await put(name, about);
    const { cache, changes, proxy } = await replica();
    await cache.whenSynced();
    const kept = cache.get({ namespace, name: "kept" });
    // Unlike an outage, this does not lead to a list by itself.
    proxy.respond({ status: 429 });
    proxy.endWatches();
    await expect.poll(() => cache.status.lastError).toBeDefined();
    await remove("deleted");
    await remove("recreated");
    const recreated = await put("recreated", about);
    await compactEtcd(plane);
    proxy.heal();
    await cache.waitFor(recreated);
    expect(changes.slice(3)).toEqual(["deleted deleted", "deleted recreated", "added recreated"]);
    expect(cache.get(kept.metadata)).toBe(kept);
    expect(cache.status.relists).toBe(1);
  });

  test("after 429s, waiting as long as it is told and never listing", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    const times = [];
    const when = ({ watch }) => watch && times.push(performance.now()) > 0;
    rig.proxy.respond({ status: 429, headers: { "retry-after": "2" }, when, times: 2 });
    rig.proxy.endWatches();
    await expect.poll(() => times).not.toEqual([]);
    await rig.change();
    expect(await rig.converged()).toMatchObject({ relists: 0, errors: 2 });
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
  });

  test("after 500s on every watch, which the probes and metrics show meanwhile", async (context) => {
    const { expect } = context;
    const rig = await watching(context, { httpAddress: "127.0.0.1:0", unreadyAfterMs: 500 });
    expect(await rig.http("/readyz")).toEqual({ status: 200, body: "ok" });
    rig.proxy.respond({ status: 500, when: ({ watch }) => watch });
    rig.proxy.endWatches();
    await expect
      .poll(() => rig.http("/readyz"))
      .toEqual({ status: 500, body: expect.stringContaining("cannot watch configmaps") });
    expect((await rig.http("/metrics")).body).toMatch(/^kubeloom_cache_up{.*} 0$/m);
    expect(rig.cache.status).toMatchObject({
      state: "synced",
      lastError: { code: 500 },
      lastContact: expect.any(Date),
    });
    await rig.change();
    rig.proxy.heal();
    await rig.converged();
    await expect.poll(() => rig.http("/readyz")).toMatchObject({ status: 200 });
  });

  test("when characters are split across chunks", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    rig.proxy.splitChunks(3);
    await rig.change();
    await rig.converged();
    expect(rig.cache.get({ namespace: rig.namespace, name: "updated" }).data).toEqual({ text });
  });

  test.for([
    ["throws", () => JSON.parse("{")],
    ["rejects", () => Promise.reject(new Error("no"))],
  ])("when a listener %s", async ([, listener], context) => {
    const { expect } = context;
    const rig = await watching(context);
    rig.cache.subscribe(listener);
    await rig.change();
    await rig.converged();
    expect(rig.logs.filter(({ msg }) => msg === "a listener failed")).toHaveLength(3);
  });

  test.for([
    ["a token file is rotated", (file) => ({ tokenFile: file }), (token) => token],
    [
      "an exec plugin's token is revoked",
      (file) => ({
        exec: {
          apiVersion: "client.authentication.k8s.io/v1",
          command: "cat",
          args: [file],
          interactiveMode: "Never",
        },
      }),
      (token) =>
        JSON.stringify({
          apiVersion: "client.authentication.k8s.io/v1",
          kind: "ExecCredential",
          status: { token },
        }),
    ],
  ])("when %s", async ([, userFor, format], context) => {
    const { expect } = context;
    const folder = await mkdtemp(path.join(tmpdir(), "kubeloom-test-"));
    context.onTestFinished(() => rm(folder, { recursive: true }));
    const [file, kubeconfig] = [path.join(folder, "credential"), path.join(folder, "kubeconfig")];
    const user = await createUser(plane, { rules: readConfigMaps });
    await writeFile(file, format(plane.token));
    async function connection({ server, ca }) {
      const config = {
        clusters: [{ name: "c", cluster: { server, "certificate-authority-data": btoa(ca) } }],
        users: [{ name: "u", user: userFor(file) }],
        contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
        "current-context": "x",
      };
      await writeFile(kubeconfig, JSON.stringify(config));
      return { kubeconfig };
    }
    const rig = await watching(context, { connection });
    await writeFile(file, format(user.token));
    rig.proxy.respond({
      status: 401,
      when: ({ headers }) => headers.authorization === `Bearer ${plane.token}`,
    });
    rig.proxy.reset();
    await rig.change();
    await rig.converged();
    expect(rig.proxy.requests.at(-1).headers.authorization).toBe(`Bearer ${user.token}`);
  });

  test("after an ERROR event with code 500, which is reported", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    rig.proxy.endWatches({ errorCode: 500 });
    await rig.change();
    await rig.converged();
    expect(rig.logs).toMatchObject([{ level: "warn", error: expect.stringContaining("a fault") }]);
  });

  test("after watches that end at once, with growing pauses", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    const times = [];
    rig.proxy.respond({
      status: 200,
      body: "",
      times: 4,
      when: ({ watch }) => watch && times.push(performance.now()) > 0,
    });
    rig.proxy.endWatches();
    await expect.poll(() => times).not.toEqual([]);
    await rig.change();
    await rig.converged();
    expect(times[3] - times[0]).toBeGreaterThan(1000);
  });

  test("after ten clean ends, with no list and no change told", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    for (let ends = 1; ends <= 10; ends++) {
      rig.proxy.endWatches();
      await expect.poll(() => rig.cache.status.reconnects).toBe(ends);
    }
    await rig.change();
    await rig.converged();
    expect(rig.proxy.requests.filter(({ watch }) => !watch)).toHaveLength(1);
  });

  test("over 200 reconnects and 1,000 reads, on a flat number of sockets", async (context) => {
    const { expect } = context;
    const rig = await watching(context);
    for (let n = 1; n <= 200; n++) {
      // A watch that has brought something is reopened at once.
      await rig.cache.waitFor(await rig.put("kept", { data: { n: `${n}` } }));
      if (n % 20 === 0) rig.proxy.reset();
      else rig.proxy.endWatches();
      await expect.poll(() => rig.cache.status.reconnects, { interval: 2 }).toBeGreaterThanOrEqual(n);
      await Promise.all(
        Array.from({ length: 5 }, () =>
          rig.client.get(ConfigMap, { namespace: rig.namespace, name: "kept" }),
        ),
      );
    }
    expect(rig.changes).toHaveLength(200);
    expect(rig.proxy.connections().open).toBeLessThanOrEqual(2);
  }, 180_000);
});

test.concurrent("a listener that throws during the first list costs nobody an object", async (context) => {
  const { expect } = context;
  const { namespace, put, replica } = await sandbox(context, ConfigMap);
  for (const name of "abc") await put(name, {}, { labels: { set: "first" } });
  const cache = (await replica()).operator.cache(ConfigMap, { namespace, labels: "set=first" });
  const sizes = [];
  cache.subscribe(() => JSON.parse("{"));
  cache.subscribe(() => sizes.push(cache.size));
  await cache.whenSynced();
  expect(sizes).toEqual([3, 3, 3]);
});

test.concurrent(
  "a relist is paged, changes nothing while a page is refused, and keeps unchanged objects",
  async (context) => {
    const { expect } = context;
    const { put, remove, replica } = await sandbox(context, ConfigMap);
    for (let i = 0; i < 17; i++) await Promise.all(Array.from({ length: 30 }, (_, j) => put(`c${i}-${j}`)));
    const { cache, changes, proxy } = await replica();
    await cache.whenSynced();
    const before = new Set(cache.list());
    changes.length = 0;

    proxy.delayWatchEvents(600_000);
    await remove("c0-0");
    let refused = 0;
    const laterPage = ({ query }) => query.has("continue") && ++refused > 0;
    proxy.respond({ status: 410, when: ({ watch }) => watch, times: 1 });
    proxy.respond({ status: 429, headers: { "retry-after": "1" }, when: laterPage });
    proxy.reset();
    await expect.poll(() => refused).toBeGreaterThan(1);
    expect([cache.size, changes]).toEqual([510, []]);
    proxy.heal();
    await expect.poll(() => changes).toEqual(["deleted c0-0"]);
    expect(cache.list().filter((object) => before.has(object))).toHaveLength(509);
  },
);

test.concurrent("a missing permission is named at once and keeps the operator unready", async (context) => {
  const { expect } = context;
  const { namespace, replica } = await sandbox(context, ConfigMap);
  const allow = (...verbs) => [{ ...readConfigMaps[0], verbs }];
  const user = await createUser(plane, { rules: allow("list") });
  const { cache, logs, http } = await replica({ access: user, httpAddress: "127.0.0.1:0" });
  const denied = (verb) => expect.stringMatching(`cannot ${verb} .*configmaps.*${namespace}`);
  await expect
    .poll(() => logs)
    .toContainEqual(expect.objectContaining({ level: "error", error: denied("watch") }));
  expect(await http("/readyz")).toEqual({ status: 500, body: denied("watch") });
  await expect(cache.whenSynced({ timeoutMs: 1 })).rejects.toMatchObject({
    message: denied("watch"),
    cause: { code: 403 },
  });

  await user.setRules(allow("get"));
  const neither = await replica({ access: user });
  await expect
    .poll(() => neither.cache.status)
    .toMatchObject({ state: "forbidden", lastError: { message: denied("list") } });
  await user.setRules(readConfigMaps);
  await Promise.all([cache.whenSynced(), neither.cache.whenSynced()]);
  expect((await http("/readyz")).status).toBe(200);
});
