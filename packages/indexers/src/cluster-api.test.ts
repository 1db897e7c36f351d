import { MachinePool } from "@kubeloom/api/cluster-api";
import { expect, test } from "vitest";
import { defineMachinePoolIndexes, machinePoolForNode, machinePoolIndexes } from "./cluster-api.ts";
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
