import { Machine, MachinePool } from "@kubeloom/api/cluster-api";
import { expect, test } from "vitest";
import {
  clusterIndexes,
  defineMachinePoolIndexes,
  machineForNode,
  machineIndexes,
  machinePoolForNode,
  machinePoolIndexes,
} from "./cluster-api.ts";
import { createStore, parseProviderID } from "./index.ts";

const cluster = "cluster.x-k8s.io/cluster-name";

function pools(indexes = machinePoolIndexes) {
  const store = createStore(MachinePool, { indexes });
  const add = (namespace, name, nodes, providerIDList) =>
    store.set({
      apiVersion: "cluster.x-k8s.io/v1beta1",
      kind: "MachinePool",
      metadata: { namespace, name, labels: { [cluster]: name } },
      spec: { providerIDList },
      status: { nodeRefs: nodes.map((node) => ({ name: node })) },
    });
  add("a", "east", ["worker", "east-1"], ["azure:///East/vm/0"]);
  add("b", "west", ["worker"], ["azure:///west/vm/0", "ocid1.instance.x"]);
  return store;
}

test.for([
  { name: "east-1", answer: "east" },
  { name: "worker", answer: "ambiguous" },
  { name: "worker", providerID: "azure:///west/vm/0", answer: "west" },
  { name: "worker", annotations: { [cluster]: "east" }, answer: "east" },
  { name: "worker", annotations: { "cluster.x-k8s.io/cluster-namespace": "b" }, answer: "west" },
  { name: "new", providerID: "ocid1.instance.x", answer: "west" },
  { name: "new", providerID: "azure:///east/vm/0", answer: "none" },
  { name: "east-1", providerIDOnly: true, answer: "none" },
])("the pool of %j", ({ name, annotations, providerID, providerIDOnly, answer }) => {
  const match = machinePoolForNode(
    pools(),
    { metadata: { name, annotations }, spec: { providerID } },
    { providerIDOnly },
  );
  expect(match.object?.metadata.name ?? match.outcome).toBe(answer);
});

test("normalising applies to stored and looked-up ids alike", () => {
  const store = pools(defineMachinePoolIndexes({ mode: "validated", normalize: (id) => id.toLowerCase() }));
  expect(store.by("spec.providerIDList", "azure:///EAST/vm/0")).toHaveLength(1);
  expect(store.by("spec.providerIDList", "ocid1.instance.x")).toEqual([]);
});

test("a provider id is split at its first colon and last slash", () => {
  expect(parseProviderID("gce://project/zone/vm")).toEqual({ cloudProvider: "gce", id: "vm" });
  expect(() => parseProviderID("gce://vm/")).toThrow(/must have the form/);
});

test("a node leads to its Machine, or to all that could be", () => {
  const store = createStore(Machine, { indexes: machineIndexes });
  for (const name of ["east", "west"]) {
    const fields = { spec: { providerID: `x://${name}` }, status: { nodeRef: { name: "worker" } } };
    store.set({
      apiVersion: Machine.apiVersion,
      kind: "Machine",
      metadata: { namespace: "a", name },
      ...fields,
    });
  }
  const match = (providerID) => machineForNode(store, { metadata: { name: "worker" }, spec: { providerID } });
  expect(match("x://west").object.metadata.name).toBe("west");
  expect(match(undefined).candidates).toHaveLength(2);
});

test.for([
  ["v1beta2", { classRef: { name: "c" } }, "own/c"],
  ["v1beta1", { class: "c", classNamespace: "other" }, "other/c"],
  ["v1beta2", undefined, undefined],
])("the class of a %s Cluster with the topology %j", ([version, topology, key]) => {
  const type = { apiVersion: `cluster.x-k8s.io/${version}`, kind: "Cluster" };
  expect(
    clusterIndexes["spec.topology.classRef"]({ ...type, metadata: { namespace: "own" }, spec: { topology } }),
  ).toBe(key);
});
