import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { DaemonSet, Namespace, Pod } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { createUser, findBinaries, startKubelet } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { createNodeManager } from "../index.ts";
import { createSite, interfering, outcomes, ownedBy } from "../testing.ts";

const { kubectl } = await findBinaries();
const client = await connect(inject("plane"));
const manager = createNodeManager(client);

const guarded = { labels: { guarded: "yes" } };
const states = ({ pods }) => Object.fromEntries(pods.map(({ name, state }) => [name, state]));
const failureOf = async (nodes, options, by = manager) =>
  (await by.drain(nodes, { ...options, onFailure: "return" })).results[0].error;

/** A manager whose drain pauses after each pass until `react` has seen it, so that tests need not race with it. */
function stepwise(react) {
  let reaction;
  const passes = [];
  const paced = createNodeManager({
    ...client,
    async *pages(...args) {
      await reaction;
      yield* client.pages(...args);
    },
  });
  const onProgress = (status) => {
    reaction = react(status, passes.push(states(status)));
  };
  return { passes, drain: (nodes, options) => paced.drain(nodes, { ...options, onProgress }) };
}

test("one pod that blocks keeps all on the node, and the flags let the drain through", async () => {
  const { namespace, node, addPod, podNames } = await createSite(client);
  const metadata = { labels: { app: "agent" } };
  await client.create(DaemonSet, {
    metadata: { namespace, name: "agent" },
    spec: {
      selector: { matchLabels: metadata.labels },
      template: { metadata, spec: { containers: [{ name: "c", image: "pause" }] } },
    },
  });
  await addPod("agent", { ownerReferences: ownedBy("DaemonSet", "agent") });
  await addPod("bare", { ownerReferences: [] });
  await addPod("mirror", { ownerReferences: [], annotations: { "kubernetes.io/config.mirror": "x" } });
  await addPod("orphan", { ownerReferences: ownedBy("DaemonSet", "gone") });
  await addPod("scratch", {}, { volumes: [{ name: "v", emptyDir: {} }] });
  await addPod("web");
  await using _kubelet = startKubelet(client, { namespace });

  const { reason, status } = await failureOf([node]);
  expect([reason, ...status.pods.map((pod) => `${pod.state} ${pod.reason ?? pod.name}`)]).toEqual([
    "Blocked",
    "blocked daemonSet",
    "blocked unmanaged",
    "skipped mirror",
    "blocked orphanedDaemonSet",
    "blocked emptyDir",
    "queued web",
  ]);
  expect(await podNames()).toEqual(["agent", "bare", "mirror", "orphan", "scratch", "web"]);

  const flags = { force: true, ignoreDaemonSets: true, deleteEmptyDirData: true };
  expect(outcomes(await manager.drain([node], flags))).toEqual(["changed"]);
  expect(await podNames()).toEqual(["agent", "mirror"]);
  expect(outcomes(await manager.drain([node], flags))).toEqual(["unchanged"]);
});

test("a budget that allows nothing is named with its pod, which is deleted only on request", async () => {
  const { namespace, node, addPod, addBudget, podNames } = await createSite(client);
  await addPod("db", guarded);
  await addBudget("quorum", 0);
  await using _kubelet = startKubelet(client, { namespace });

  const stop = new AbortController();
  expect(await failureOf([node], { signal: stop.signal, onProgress: () => stop.abort() })).toMatchObject({
    reason: "Aborted",
    message: expect.stringMatching(`pod ${namespace}/db cannot go: .*budget quorum`),
    status: { pods: [{ name: "db", state: "held", budgets: ["quorum"] }] },
  });
  expect(await failureOf([node], { timeoutMs: 300 })).toMatchObject({ reason: "Timeout" });
  expect(await failureOf([node], { dryRun: true })).toMatchObject({ reason: "EvictionFailed" });
  expect(await podNames()).toEqual(["db"]);

  await manager.drain([node], { disableEviction: true });
  expect(await podNames()).toEqual([]);
});

test("pods leave as their budget allows", async () => {
  const { namespace, node, addPod, addBudget, setBudget, podNames } = await createSite(client);
  await Promise.all([addPod("a", guarded), addPod("b", guarded), addBudget("quorum", 1)]);
  await using _kubelet = startKubelet(client, { namespace });
  const { drain, passes } = stepwise((_, count) => count === 2 && setBudget("quorum", 1));
  await drain([node], { podConcurrency: 1 });
  expect(passes[0]).toEqual({ a: "evicted", b: "held" });
  expect(passes[1].b).toBe("held");
  expect(await podNames()).toEqual([]);
});

test("two budgets on one pod fail the node by name, once the other pods have gone", async () => {
  const { namespace, node, addPod, addBudget, podNames } = await createSite(client);
  await Promise.all([addPod("db", guarded), addPod("web"), addBudget("one", 1), addBudget("two", 1)]);
  await using _kubelet = startKubelet(client, { namespace });
  expect(await failureOf([node])).toMatchObject({
    reason: "EvictionFailed",
    message: expect.stringContaining("(one, two)"),
  });
  expect(await podNames()).toEqual(["db"]);
});

test.for(["createSubresource", "delete"])(
  "a pod that takes the name just before %s is safe",
  async (method) => {
    const { nodes, addPod, finishPod, podNames } = await createSite(client, 2);
    await addPod("db-0");
    const raced = interfering(client, method, async () => {
      await finishPod("db-0");
      await addPod("db-0", {}, { nodeName: nodes[1] });
    });
    await createNodeManager(raced).drain([nodes[0]], { disableEviction: method === "delete" });
    expect(await podNames()).toEqual(["db-0"]);
  },
);

test("a guarded pod that is terminating is only waited for, and its successor is not", async () => {
  const { nodes, addPod, addBudget, finishPod, podNames } = await createSite(client, 2);
  const pod = await addPod("db-0", { ...guarded, ownerReferences: ownedBy("StatefulSet") });
  await addBudget("quorum", 0);
  await client.delete(Pod, pod.metadata);
  const { drain, passes } = stepwise(async (_, count) => {
    if (count > 1) return;
    await finishPod("db-0");
    await addPod("db-0", guarded, { nodeName: nodes[1] });
  });
  await drain([nodes[0]]);
  expect(passes).toEqual([{ "db-0": "terminating" }, {}]);
  expect(await podNames()).toEqual(["db-0"]);
});

test.skipIf(!kubectl)(
  "a pod that has outlived its namespace fails the node, and is not waited for",
  async () => {
    const { namespace, node, addPod, podNames } = await createSite(client);
    await addPod("left");
    await client.delete(Namespace, { name: namespace });
    // The usual way to be rid of a namespace that is stuck.
    const path = `/api/v1/namespaces/${namespace}/finalize`;
    const flags = ["--kubeconfig", inject("plane").kubeconfig, "--raw", path, "-f", "-"];
    const finalized = promisify(execFile)(kubectl, ["replace", ...flags]);
    finalized.child.stdin.end(
      JSON.stringify({ ...(await client.get(Namespace, { name: namespace })), spec: {} }),
    );
    await finalized;

    const stop = new AbortController();
    const onProgress = ({ pods }) => pods[0].state === "terminating" && stop.abort();
    expect(await failureOf([node], { signal: stop.signal, onProgress })).toMatchObject({
      reason: "EvictionFailed",
      message: expect.stringContaining("its namespace no longer exists"),
    });
    await manager.drain([node], { disableEviction: true, gracePeriodSeconds: 0 });
    expect(await podNames()).toEqual([]);
  },
);

test("a pod that lands during the drain is evicted too", async () => {
  const { namespace, node, addPod, podNames } = await createSite(client);
  await addPod("early");
  await using _kubelet = startKubelet(client, { namespace });
  const { drain, passes } = stepwise((_, count) => count === 1 && addPod("late"));
  await drain([node]);
  expect(passes[1].late).toBe("evicted");
  expect(await podNames()).toEqual([]);
});

test("pods that come back after each eviction end the drain", async () => {
  const { node, addPod } = await createSite(client);
  await addPod("p0");
  const { drain } = stepwise((_, count) => addPod(`p${count}`));
  await expect(drain([node], { gracePeriodSeconds: 0 })).rejects.toThrow("keep landing");
});

test("a node that someone uncordons is not called drained", async () => {
  const { nodes, addPod, podNames } = await createSite(client, 2);
  await addPod("first");
  await addPod("second", {}, { nodeName: nodes[1] });
  const raced = interfering(client, "createSubresource", () => manager.uncordon([nodes[1]]));
  const { results } = await createNodeManager(raced).drain(nodes, {
    gracePeriodSeconds: 0,
    onFailure: "return",
  });
  expect(results).toMatchObject([{ outcome: "changed" }, { error: { reason: "Uncordoned" } }]);
  expect(await podNames()).toEqual(["second"]);
});

test("a single pass cordons, keeps the order and the pod selector, and never waits", async () => {
  const { node, addPod, finishPod } = await createSite(client);
  await Promise.all([addPod("app"), addPod("logs"), addPod("other", { labels: { stay: "yes" } })]);
  const options = { podSelector: "!stay", order: ({ metadata }) => (metadata.name === "logs" ? 1 : 0) };
  const pass = () => manager.drainOnce(node, options);
  expect(states(await pass())).toEqual({ app: "evicted", logs: "queued" });
  expect((await manager.get(node)).spec.unschedulable).toBe(true);
  expect(states(await pass())).toEqual({ app: "terminating", logs: "queued" });
  await finishPod("app");
  expect(await pass()).toMatchObject({ drained: false, pods: [{ name: "logs", state: "evicted" }] });
  await finishPod("logs");
  expect(await pass()).toEqual({ node, drained: true, pods: [] });
});

test("a pod that never stops is given up on after skipWaitForDeleteTimeoutSeconds", async () => {
  const { node, addPod, podNames } = await createSite(client);
  await addPod("stuck");
  await manager.drain([node], { gracePeriodSeconds: 1, skipWaitForDeleteTimeoutSeconds: 1 });
  expect(await podNames()).toEqual(["stuck!"]);
});

test.for([{ dryRun: true }, { dryRun: "client" }, { dryRun: true, disableEviction: true }])(
  "a drain with %j changes nothing",
  async (options) => {
    const { node, addPod, podNames } = await createSite(client);
    await addPod("web");
    expect(outcomes(await manager.drain([node], options))).toEqual(["changed"]);
    expect([await podNames(), (await manager.get(node)).spec.unschedulable]).toEqual([["web"], undefined]);
  },
);

test("a refused cordon fails the drain, and kubectl's permissions are enough for one", async () => {
  const { namespace, node, addPod, podNames } = await createSite(client);
  await addPod("web");
  await using _kubelet = startKubelet(client, { namespace });
  const allow = (resource, ...verbs) => ({ apiGroups: [""], resources: [resource], verbs });
  const rules = [allow("nodes", "get"), allow("pods", "list"), allow("pods/eviction", "create")];
  const user = await createUser(inject("plane"), { rules });
  using limited = await connect(user);
  expect(await failureOf([node], {}, createNodeManager(limited))).toMatchObject({ reason: "Forbidden" });
  expect(await podNames()).toEqual(["web"]);

  await user.setRules([...rules, allow("nodes", "patch")]);
  await createNodeManager(limited).drain([node]);
  expect(await podNames()).toEqual([]);
});
