import { defineResource, typed } from "@kubeloom/api";
import { Machine, MachinePool } from "@kubeloom/api/cluster-api";
import { ConfigMap, Job, Node, Pod } from "@kubeloom/api/core";
import { AdmissionCheck, ProvisioningRequestConfig, Workload } from "@kubeloom/api/kueue";
import type { Informer as ClientNodeInformer, ListWatch, ObjectCache, V1Pod } from "@kubernetes/client-node";
import { expectTypeOf, test } from "vitest";
import { machineForNode, machineIndexes, machinePoolIndexes } from "./cluster-api.ts";
import { podIndexes } from "./core.ts";
import {
  byCondition,
  byField,
  byLabel,
  byOwner,
  byReference,
  createStore,
  type Index,
  indexInformer,
  type Informer,
  type StoreReader,
} from "./index.ts";
import { defineWorkloadOwnerIndexes } from "./kueue.ts";

declare const informer: ClientNodeInformer<V1Pod> & ObjectCache<V1Pod>;
declare const node: Node;

test("a wrong index name does not compile", () => {
  const pods = createStore(Pod, { indexes: { node: (pod) => pod.spec?.nodeName, app: byLabel("app") } });
  expectTypeOf(pods.by).parameter(0).toEqualTypeOf<"node" | "app">();
  expectTypeOf(pods.list({ where: { node: ["a", "b"], app: "web" } })).toEqualTypeOf<Pod[]>();
  // @ts-expect-error there is no such index
  pods.by("pool", "edge");
  // @ts-expect-error there is no such index
  pods.list({ where: { node: "a", pool: "edge" } });
  // @ts-expect-error there is no such index
  pods.keys("pool");
  // @ts-expect-error there is no such index
  pods.countBy("pool");
  // @ts-expect-error this store has no indexes at all
  createStore(Pod).count({ where: { node: "a" } });
});

test("an index on the wrong kind does not compile", () => {
  // @ts-expect-error these index Pods
  createStore(Node, { indexes: podIndexes });
  // @ts-expect-error these index MachinePools
  createStore(Machine, { indexes: machinePoolIndexes });
  // @ts-expect-error this indexes Pods
  createStore(Job).addIndexes({ node: byField(Pod, "spec.nodeName") });
  // @ts-expect-error these index Pods
  indexInformer(informer, Node, { indexes: podIndexes });
  expectTypeOf(byOwner(Workload)).toExtend<Index<Job>>();
});

test("a store with more indexes serves where fewer are needed, but not the reverse", () => {
  const machines = createStore(Machine, { indexes: machineIndexes });
  machineForNode(machines.addIndexes({ app: byLabel("app") }), node);
  expectTypeOf(machines).toExtend<StoreReader<Machine>>();
  // @ts-expect-error it lacks the indexes
  machineForNode(createStore(Machine), node);
  // @ts-expect-error it holds pools
  machineForNode(createStore(MachinePool, { indexes: machinePoolIndexes }), node);
});

test("a builder's path must lead to the right sort of field", () => {
  expectTypeOf(byField(Pod, "spec.containers.ports.containerPort")).toEqualTypeOf<Index<Pod>>();
  byField(MachinePool, "spec.providerIDList");
  byReference(AdmissionCheck, "spec.parameters", ProvisioningRequestConfig);
  const schema = typed<{ spec: { pool: string } }>();
  byField(
    defineResource({ apiVersion: "a.b/v1", kind: "F", plural: "fs", scope: "Cluster", schema }),
    "spec.pool",
  );
  // @ts-expect-error misspelt
  byField(Pod, "spec.nodename");
  // @ts-expect-error not text
  byField(Pod, "spec.containers");
  // @ts-expect-error not a reference
  byReference(Pod, "spec.nodeName", Node);
  byCondition(Node, "Ready");
  // @ts-expect-error ConfigMaps have no conditions
  byCondition(ConfigMap, "Ready");
});

test("Kueue's owner index is named after the owner", () => {
  const indexes = {
    ...defineWorkloadOwnerIndexes({ apiVersion: "batch/v1", kind: "Job" }),
    ...defineWorkloadOwnerIndexes({ apiVersion: "v1", kind: "Pod" }),
  };
  expectTypeOf<keyof typeof indexes>().toEqualTypeOf<
    ".metadata.ownerReferences[batch.Job]" | ".metadata.ownerReferences[.Pod]"
  >();
});

test("client-node's informers are taken as they are, and give wire objects", () => {
  expectTypeOf<ListWatch<V1Pod>>().toExtend<Informer>();
  expectTypeOf(indexInformer(informer, Pod, { indexes: podIndexes }).by("spec.nodeName", "a")).toEqualTypeOf<
    Pod[]
  >();
});
