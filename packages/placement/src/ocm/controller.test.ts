import { CustomResourceDefinition, Event } from "@kubeloom/api/core";
import {
  AddOnPlacementScore,
  ManagedCluster,
  ManagedClusterSet,
  ManagedClusterSetBinding,
  Placement,
  PlacementDecision,
} from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { createUser, startControlPlane, startFaultProxy } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { addPlacementController } from "../controller.ts";
import { hubResources } from "../index.ts";
import { runObserved } from "../watch/testing.ts";
import { samples } from "./testing.ts";

// These tests follow one hub, in order. Each keeps to clusters with its own `for` label.
const { cluster, set, binding, placement, matching, cel, byAddOn } = samples;
const group = "cluster.open-cluster-management.io";
const namespace = "default";
const rules = [
  {
    apiGroups: [group],
    resources: [Placement, ...hubResources].map(({ plural }) => plural),
    verbs: ["list", "watch"],
  },
  { apiGroups: [group], resources: ["placementdecisions"], verbs: ["create", "patch", "delete"] },
  { apiGroups: [group], resources: ["placements/status", "placementdecisions/status"], verbs: ["patch"] },
  { apiGroups: [""], resources: ["events"], verbs: ["create", "patch"] },
];
let plane, client, proxy, limited, run;

beforeAll(async () => {
  plane = await startControlPlane({ resources: [Placement, ...hubResources] });
  client = await connect({ kubeconfig: plane.kubeconfig });
  proxy = await startFaultProxy(await createUser(plane.access, { rules }));
  limited = await connect({ kubeconfig: proxy.kubeconfig });
  await client.create(ManagedClusterSet, set);
  await client.create(ManagedClusterSetBinding, binding);
  run = runObserved(limited, addPlacementController);
  return async () => {
    await run.stop();
    await proxy.stop();
    await plane.stop();
  };
});

const addClusters = (purpose, ...names) =>
  Promise.all(names.map((name) => client.create(ManagedCluster, cluster(name, { for: purpose }))));
const addPlacement = (name, spec, purpose = name) =>
  client.create(Placement, placement(name, { ...matching({ for: purpose }), ...spec }));
const edit = (resource, ref, body) =>
  (body.status ? client.status : client).patch(resource, ref, { type: "merge", body });
const editSpec = (name, spec) => edit(Placement, { namespace, name }, { spec });
const labelsOf = (name) => ({ [`${group}/placement`]: name });
const decisionsOf = (name) => client.list(PlacementDecision, { labels: { matchLabels: labelsOf(name) } });
const entriesOf = async (name) => (await decisionsOf(name)).flatMap(({ status }) => status?.decisions ?? []);
const listed = async (name) => (await entriesOf(name)).map(({ clusterName }) => clusterName);
const eventsOf = (name, reason) => client.list(Event, { fields: { "involvedObject.name": name, reason } });
const writes = () => proxy.requests.filter(({ method }) => method !== "GET").map(({ path }) => path);

async function picks(name) {
  await run.operator.settled();
  return listed(name);
}

async function condition(name, type) {
  await run.operator.settled();
  return (await client.get(Placement, { namespace, name })).status.conditions.find(
    (each) => each.type === type,
  );
}

/** The passes and writes that `change` causes. */
async function effectsOf(change) {
  await run.operator.settled();
  const [passes, written] = [run.passes.length, writes().length];
  await change();
  await run.operator.settled();
  return { passes: [...new Set(run.passes.slice(passes))], writes: writes().slice(written) };
}

async function writesOfRestart(whileDown) {
  await run.stop();
  await whileDown?.();
  const before = writes().length;
  run = runObserved(limited, addPlacementController);
  await run.operator.settled();
  return writes().slice(before);
}

test("a cluster that stays selected is in some PlacementDecision at every moment", async () => {
  const names = Array.from({ length: 150 }, (_, i) => `m${String(i).padStart(3, "0")}`);
  await addClusters("many", ...names);
  await addPlacement("many", {});
  expect(await picks("many")).toEqual(names);

  const [page] = await collect(client.pages(PlacementDecision), () => true);
  const state = new Map(page.items.map((each) => [each.metadata.name, each.status.decisions]));
  await addClusters("many", "a-first");
  expect(await picks("many")).toEqual(["a-first", ...names]);
  const canary = {
    groupName: "canary",
    groupClusterSelector: { labelSelector: { matchLabels: { canary: "yes" } } },
  };
  await edit(ManagedCluster, { name: "m149" }, { metadata: { labels: { canary: "yes" } } });
  await editSpec("many", {
    decisionStrategy: { groupStrategy: { clustersPerDecisionGroup: 60, decisionGroups: [canary] } },
  });
  expect(await picks("many")).toEqual(["m149", "a-first", ...names.slice(0, -1)]);
  expect(
    (await client.get(Placement, { namespace, name: "many" })).status.decisionGroups.map(
      (each) => each.clusterCount,
    ),
  ).toEqual([1, 60, 60, 30]);
  await editSpec("many", { decisionStrategy: null });
  await run.operator.settled();
  expect(await decisionsOf("many")).toHaveLength(2);

  await client.create(PlacementDecision, { metadata: { namespace, name: "end" } });
  const watch = client.watch(PlacementDecision, { resourceVersion: page.resourceVersion });
  const history = await collect(watch, ({ object }) => object?.metadata.name === "end");
  expect(history.length).toBeGreaterThan(8);
  for (const { type, object } of history.filter((event) => event.object)) {
    state.set(object.metadata.name, type === "DELETED" ? [] : (object.status?.decisions ?? []));
    const present = new Set([...state.values()].flat().map(({ clusterName }) => clusterName));
    expect(names.filter((name) => !present.has(name))).toEqual([]);
  }
});

async function collect(stream, isLast) {
  const items = [];
  for await (const item of stream) if (items.push(item) && isLast(item)) break;
  return items;
}

test("a failed write deletes nothing, and the pass is tried again", async () => {
  const isStatusWrite = ({ path }) => /placementdecisions\/.*\/status/.test(path);
  const attempts = () => proxy.requests.filter(isStatusWrite).length;
  const before = attempts();
  proxy.respond({ status: 403, when: isStatusWrite });
  await editSpec("many", { numberOfClusters: 3 });
  await expect.poll(attempts).toBeGreaterThan(before + 1);
  expect(await listed("many")).toHaveLength(151);
  proxy.heal();
  await expect.poll(() => listed("many")).toEqual(["a-first", "m000", "m001"]);
});

test("when a cluster drops out, the placement that has it goes before those that only count it", async () => {
  await addClusters("turns-b", "t-lost");
  // It matches nothing, so its status counts every cluster.
  await addPlacement("turns-a", {});
  await addPlacement("turns-b", {});
  expect(await picks("turns-b")).toEqual(["t-lost"]);
  const { passes } = await effectsOf(() => client.delete(ManagedCluster, { name: "t-lost" }));
  expect(passes.filter((key) => key.includes("turns"))).toEqual(["default/turns-b", "default/turns-a"]);
  for (const name of ["turns-a", "turns-b"]) await client.delete(Placement, { namespace, name });
});

test("a misconfigured edit keeps the decisions", async () => {
  await addClusters("web", "web1", "web2");
  await addPlacement("web", {});
  expect(await picks("web")).toEqual(["web1", "web2"]);
  await editSpec("web", cel('ip("10.0.0.1").family() == 4'));
  expect(await condition("web", "PlacementMisconfigured")).toMatchObject({
    status: "True",
    message: expect.stringContaining("not supported"),
  });
  expect(await picks("web")).toEqual(["web1", "web2"]);
  await editSpec("web", cel('managedCluster.metadata.name.startsWith("web")'));
  expect(await condition("web", "PlacementMisconfigured")).toMatchObject({ status: "False" });
});

test("a heartbeat causes no pass and no write, even for a placement with CEL", async () => {
  const beat = (message) => () =>
    edit(
      ManagedCluster,
      { name: "web1" },
      { status: { allocatable: { cpu: message }, conditions: [{ type: "Up", status: "True", message }] } },
    );
  expect(await effectsOf(beat("1"))).toEqual({ passes: [], writes: [] });
  expect(await effectsOf(beat("2"))).toEqual({ passes: [], writes: [] });
});

test("a changed cluster reschedules only the placements that it can affect", async () => {
  expect((await effectsOf(() => addClusters("web", "web3"))).passes).toEqual(["default/web"]);
  expect(await effectsOf(() => client.delete(ManagedCluster, { name: "m100" }))).toEqual({
    passes: [],
    writes: [],
  });
  expect((await effectsOf(() => client.delete(ManagedCluster, { name: "m001" }))).passes).toEqual([
    "default/many",
  ]);
  expect(await picks("many")).toEqual(["a-first", "m000", "m002"]);
});

test("a timed toleration runs out with no further event, and the status counts the reason", async () => {
  const taints = [{ key: "down", effect: "NoSelect", timeAdded: "2020-01-01T00:00:00Z" }];
  const lasting = (seconds) => ({
    tolerations: [
      {
        key: "down",
        operator: "Exists",
        tolerationSeconds: Math.ceil((Date.now() - Date.parse(taints[0].timeAdded)) / 1000) + seconds,
      },
    ],
  });
  await client.create(ManagedCluster, cluster("flaky", { for: "timed" }, { spec: { taints } }));
  await addPlacement("timed", lasting(600));
  expect(await picks("timed")).toEqual(["flaky"]);
  await editSpec("timed", lasting(1));
  await expect.poll(() => listed("timed")).toEqual([]);
  const message = expect.stringContaining("1 (taint down:NoSelect is not tolerated)");
  expect(await condition("timed", "PlacementSatisfied")).toMatchObject({
    reason: "NoManagedClusterMatched",
    message,
  });
  await expect.poll(() => eventsOf("timed", "NoManagedClusterMatched")).toMatchObject([{ message }]);
});

test("a satisfied placement counts the matching clusters that a taint keeps from it", async () => {
  const taints = [{ key: "down", effect: "NoSelect", timeAdded: "2020-01-01T00:00:00Z" }];
  const message = async () => (await condition("some", "PlacementSatisfied")).message;
  await addClusters("some", "up");
  await addPlacement("some", {});
  expect(await message()).toBe("Every wanted cluster is selected");
  await client.create(ManagedCluster, cluster("down", { for: "some" }, { spec: { taints } }));
  expect(await message()).toContain("rejected: 1 (taint down:NoSelect is not tolerated)");
  await client.delete(ManagedCluster, { name: "down" });
  expect(await message()).toBe("Every wanted cluster is selected");
});

test("scores are recorded and sorted by, no more often than the rate limit allows", async () => {
  // A score lives in the namespace that is named like its cluster.
  await addClusters("scored", "default", "kube-public");
  const ref = { namespace: "kube-public", name: "usage" };
  const report = (value, validUntil) =>
    edit(AddOnPlacementScore, ref, { status: { scores: [{ name: "free", value }], validUntil } });
  const scores = async () =>
    (await entriesOf("scored")).map(({ clusterName, score }) => `${clusterName}:${score}`);
  await client.create(AddOnPlacementScore, { metadata: ref });
  await report(40);
  await run.operator.settled();
  await addPlacement("scored", { sortBy: "Score", scoreRateLimit: "1h", prioritizerPolicy: byAddOn });
  expect(await effectsOf(() => report(-40))).toEqual({ passes: ["default/scored"], writes: [] });
  expect(await scores()).toEqual(["kube-public:40", "default:0"]);
  await editSpec("scored", { scoreRateLimit: "1s" });
  await expect.poll(scores).toEqual(["default:0", "kube-public:-40"]);
  await report(-40, new Date(Date.now() + 1000).toISOString());
  await expect.poll(scores).toEqual(["default:0", "kube-public:0"]);
});

test("equal clusters are shared evenly, and a restart writes nothing", async () => {
  await addClusters("equal", "e0", "e1", "e2", "e3");
  await run.operator.settled();
  const apps = Array.from({ length: 12 }, (_, i) => `app${i}`);
  await Promise.all(apps.map((name) => addPlacement(name, { numberOfClusters: 1 }, "equal")));
  await run.operator.settled();
  expect((await Promise.all(apps.map(listed))).flat().sort().join()).toBe(
    "e0,e0,e0,e1,e1,e1,e2,e2,e2,e3,e3,e3",
  );
  // Balance now prefers other clusters to those that `many` holds.
  await addPlacement("rival", { numberOfClusters: 3, prioritizerPolicy: { mode: "Exact" } }, "many");
  await run.operator.settled();

  expect(await writesOfRestart()).toEqual([]);
  expect(run.passes).toContain("default/many");
});

test("a restart keeps a choice that Balance had a part in, unless a cluster changed meanwhile", async () => {
  const setCpu = (name, cpu) =>
    edit(ManagedCluster, { name }, { status: { allocatable: { cpu }, capacity: { cpu } } });
  const only = (name) => cel(`managedCluster.metadata.name == "${name}"`);
  await addClusters("mixed", "small", "medium", "large");
  await Promise.all([setCpu("small", "0"), setCpu("medium", "30"), setCpu("large", "100")]);
  await addPlacement("neighbour", only("large"));
  await run.operator.settled();
  const configurations = [
    { scoreCoordinate: { builtIn: "ResourceAllocatableCPU" } },
    { scoreCoordinate: { builtIn: "Balance" }, weight: 10 },
  ];
  await addPlacement("mixed", { numberOfClusters: 1, prioritizerPolicy: { configurations } });
  expect(await picks("mixed")).toEqual(["medium"]);
  // From here on, a fresh ranking would move it.
  await editSpec("neighbour", only("medium"));
  expect(await picks("neighbour")).toEqual(["medium"]);

  expect(await writesOfRestart()).toEqual([]);
  expect(await writesOfRestart(() => setCpu("large", "100000m"))).toEqual([]);
  await writesOfRestart(() => addClusters("mixed", "big").then(() => setCpu("big", "100")));
  expect(await picks("mixed")).toEqual(["big"]);
});

test("a deleted binding empties the decisions, but a deleted CRD keeps them", async () => {
  await Promise.all(
    (await client.list(Placement))
      .filter(({ metadata }) => metadata.name !== "web")
      .map(({ metadata }) => client.delete(Placement, metadata)),
  );
  await client.delete(ManagedClusterSetBinding, binding.metadata);
  expect(await picks("web")).toEqual([]);
  await client.create(ManagedClusterSetBinding, binding);
  expect(await picks("web")).toHaveLength(3);

  await client.delete(CustomResourceDefinition, { name: `managedclustersets.${group}` });
  await expect.poll(() => run.operator.cache(ManagedClusterSet).status.state).toBe("not-served");
  expect(await picks("web")).toHaveLength(3);
  await expect.poll(() => eventsOf("web", "InputUnavailable")).not.toEqual([]);
});
