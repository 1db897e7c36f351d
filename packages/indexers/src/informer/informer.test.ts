import { defineResource, typed } from "@kubeloom/api";
import { ConfigMap, Lease, LimitRange, Namespace, NetworkPolicy, Secret } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { createUser, installCrds, startFaultProxy } from "@kubeloom/testing";
import * as k8s from "@kubernetes/client-node";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { byField, indexInformer, startInformer } from "../index.ts";

const plane = inject("plane");
const client = await connect(plane);
afterAll(() => client[Symbol.dispose]());

const Widget = defineResource({
  apiVersion: "indexers.example.com/v1",
  kind: "Widget",
  plural: "widgets",
  scope: "Namespaced",
  schema: typed(),
});
const indexes = { color: byField(ConfigMap, "data.color") };
const names = (objects) => objects.map(({ metadata }) => metadata.name).sort();

function configFor({ kubeconfig }) {
  const config = new k8s.KubeConfig();
  config.loadFromFile(kubeconfig);
  return config;
}

async function newNamespace() {
  return (await client.create(Namespace, { metadata: { generateName: "indexers-" } })).metadata.name;
}

/** A ConfigMap informer in a namespace of its own. `gate.list` runs before each list. */
async function configMaps(access = plane, { labelSelector } = {}) {
  const namespace = await newNamespace();
  const config = configFor(access);
  const gate = {};
  async function list() {
    await gate.list?.();
    return config.makeApiClient(k8s.CoreV1Api).listNamespacedConfigMap({ namespace });
  }
  const informer = k8s.makeInformer(
    config,
    `/api/v1/namespaces/${namespace}/configmaps`,
    list,
    labelSelector,
  );
  onTestFinished(() => informer.stop());
  return {
    informer,
    gate,
    create: (name, color, labels = {}) =>
      client.create(ConfigMap, { metadata: { namespace, name, labels }, data: { color } }),
    paint: (name, color) =>
      client.patch(ConfigMap, { namespace, name }, { type: "merge", body: { data: { color } } }),
    remove: (name) => client.delete(ConfigMap, { namespace, name }),
  };
}

test("the store follows the informer, is current for later listeners, and leaves its objects alone", async () => {
  const { informer, create, paint, remove } = await configMaps();
  await Promise.all([create("a", "red"), create("b", "red"), create("c", "red")]);
  const store = indexInformer(informer, ConfigMap, { indexes });
  const seen = [];
  informer.on("update", () => seen.push(names(store.by("color", "blue"))));
  await using _ = await startInformer(informer);
  expect(names(store.by("color", "red"))).toEqual(["a", "b", "c"]);

  await paint("a", "blue");
  await remove("b");
  await create("d", "red");
  await expect.poll(() => names(store.by("color", "red"))).toEqual(["c", "d"]);
  expect(seen).toEqual([["a"]]);
  const listed = informer.list().find(({ metadata }) => metadata.name === "c");
  expect([listed.kind, listed.metadata.creationTimestamp]).toEqual([undefined, expect.any(Date)]);
  expect(informer.list().filter((each) => Object.isFrozen(each) || Object.isFrozen(each.metadata))).toEqual(
    [],
  );
});

const generic = (config, { apiVersion, kind }, namespace) =>
  k8s.KubernetesObjectApi.makeApiClient(config).list(apiVersion, kind, namespace);
const custom = (config, { group, version, plural }, namespace) =>
  config
    .makeApiClient(k8s.CustomObjectsApi)
    .listNamespacedCustomObject({ group, version, plural, namespace });
const generated =
  (api) =>
  (config, { kind }, namespace) =>
    config.makeApiClient(api)[`listNamespaced${kind}`]({ namespace });
const policy = {
  podSelector: {},
  ingress: [{ from: [{ podSelector: { matchLabels: { constructor: "x" } } }] }],
};
const widget = { _from: "kept", time: "2030-01-01T00:00:00.000Z" };

test.for([
  ["NetworkPolicy from its own client", NetworkPolicy, policy, generated(k8s.NetworkingV1Api)],
  ["NetworkPolicy from KubernetesObjectApi", NetworkPolicy, policy, generic],
  ["NetworkPolicy from CustomObjectsApi", NetworkPolicy, policy, custom],
  [
    "LimitRange",
    LimitRange,
    { limits: [{ type: "Container", default: { cpu: "1" } }] },
    generated(k8s.CoreV1Api),
  ],
  ["Lease", Lease, { renewTime: "2030-01-01T00:00:00.123456Z" }, generated(k8s.CoordinationV1Api)],
  ["custom object from CustomObjectsApi", Widget, widget, custom],
  ["custom object from KubernetesObjectApi", Widget, widget, generic],
])("a listed or watched %s is stored as the server sent it", async ([, resource, spec, list]) => {
  if (resource === Widget) await installCrds(plane, { resources: [Widget] });
  const namespace = await newNamespace();
  const create = (name) => client.create(resource, { metadata: { namespace, name }, spec });
  const config = configFor(plane);
  const path = `/${resource.group ? "apis" : "api"}/${resource.apiVersion}/namespaces/${namespace}/${resource.plural}`;
  const informer = k8s.makeInformer(config, path, () => list(config, resource, namespace));
  const store = indexInformer(informer, resource);

  const listed = await create("listed");
  await using _ = await startInformer(informer);
  const watched = await create("watched");
  await expect.poll(() => store.size).toBe(2);
  expect([store.get(listed.metadata), store.get(watched.metadata)]).toStrictEqual([listed, watched]);
});

test("a store can join a running informer, and leave it", async () => {
  const { informer, create } = await configMaps();
  await create("a", "red");
  await using _ = await startInformer(informer);
  const leave = new AbortController();
  const store = indexInformer(informer, ConfigMap, { signal: leave.signal });
  leave.abort();
  await create("b", "red");
  await expect.poll(() => informer.list()).toHaveLength(2);
  expect(names(store.list())).toEqual(["a"]);
});

test("what the list let in but the watch will never update stays out", async () => {
  const { informer, create } = await configMaps(plane, { labelSelector: "team=a" });
  await Promise.all([create("ours", "red", { team: "a" }), create("theirs", "red")]);
  const store = indexInformer(informer, ConfigMap);
  await using _ = await startInformer(informer);
  expect([names(informer.list()), names(store.list())]).toEqual([["ours", "theirs"], ["ours"]]);
});

test("an informer of another kind is reported", async () => {
  const { informer, create } = await configMaps();
  await create("listed", "red");
  const errors = [];
  const store = indexInformer(informer, Secret, { onError: ({ message }) => errors.push(message) });
  await using _ = await startInformer(informer);
  await create("watched", "red");
  await expect.poll(() => errors).toEqual(Array(2).fill(expect.stringMatching(/ConfigMap, not a Secret/)));
  expect(store.size).toBe(0);
});

test.for([
  { verbs: ["watch"], error: { code: 403 } },
  { verbs: ["list"], error: { statusCode: 403 } },
])("starting fails for a user who may only $verbs", async ({ verbs, error }) => {
  const user = await createUser(plane, { rules: [{ apiGroups: [""], resources: ["configmaps"], verbs }] });
  await expect(startInformer((await configMaps(user)).informer)).rejects.toMatchObject(error);
});

test("the store catches up after an outage, and after a relist", async () => {
  await using proxy = await startFaultProxy(plane);
  const { informer, gate, create, paint, remove } = await configMaps(proxy);
  await Promise.all([create("a", "red"), create("b", "red"), create("c", "red")]);
  const store = indexInformer(informer, ConfigMap, { indexes });
  const errors = [];
  await using _ = await startInformer(informer, { onError: (error) => errors.push(error) });

  proxy.cut();
  await expect.poll(() => errors.length).toBeGreaterThan(1);
  await remove("a");
  proxy.heal();
  await expect.poll(() => names(store.list())).toEqual(["b", "c"]);

  gate.list = () => Promise.all([remove("b"), paint("c", "blue")]);
  proxy.endWatches({ errorCode: 410 });
  await expect.poll(() => store.countBy("color")).toEqual(new Map([["blue", 1]]));
});

test("stopping the informer itself is no failure, and does not revive it", async () => {
  const { informer } = await configMaps();
  const errors = [];
  await using _ = await startInformer(informer, { onError: (error) => errors.push(error) });
  const ended = new Promise((resolve) => informer.on("error", resolve));
  await informer.stop();
  await ended;
  expect(errors).toEqual([]);
});

test("a stop during the list closes the watch that opens after it", async () => {
  const { informer, gate } = await configMaps();
  const stop = new AbortController();
  const listed = new Promise((resolve) => (gate.list = () => new Promise(resolve)));
  const starting = startInformer(informer, { signal: stop.signal });
  const finishList = await listed;
  stop.abort(new Error("shutting down"));
  await expect(starting).rejects.toThrow("shutting down");

  const ended = new Promise((resolve) => informer.on("error", resolve));
  finishList();
  expect(await ended).toMatchObject({ name: "AbortError" });
});

test("a stopped informer can be started again", async () => {
  const { informer, create } = await configMaps();
  const store = indexInformer(informer, ConfigMap);
  await (await startInformer(informer)).stop();
  await using _ = await startInformer(informer);
  await create("a", "red");
  await expect.poll(() => store.size).toBe(1);
});
