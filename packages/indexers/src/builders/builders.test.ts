import { Deployment, Node, PersistentVolumeClaim, Pod, ReplicaSet } from "@kubeloom/api/core";
import { expect, test } from "vitest";
import {
  byAnnotation,
  byCondition,
  byField,
  byLabel,
  byOwner,
  byOwnerUid,
  byReference,
  createStore,
} from "../index.ts";

const pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    namespace: "ns",
    name: "web",
    labels: { app: "" },
    annotations: { "example.com/path": "a/b" },
    ownerReferences: [
      { apiVersion: "apps/v1", kind: "ReplicaSet", name: "rs", uid: "1", controller: true },
      { apiVersion: "apps/v1beta2", kind: "ReplicaSet", name: "old", uid: "2" },
      { apiVersion: "example.com/v1", kind: "ReplicaSet", name: "foreign", uid: "3" },
    ],
  },
  spec: {
    nodeName: "",
    hostNetwork: false,
    containers: [
      { ports: [{ containerPort: 80 }, { containerPort: 0 }] },
      {},
      { ports: [{ containerPort: 80 }] },
    ],
    refs: [
      { apiGroup: "apps", kind: "Deployment", name: "a" },
      { group: "apps", kind: "Deployment", name: "b", namespace: "other" },
      { apiVersion: "apps/v1", kind: "Deployment", name: "c" },
      { apiGroup: "example.com", kind: "Deployment", name: "foreign" },
      { apiGroup: "apps", kind: "Deployment" },
      { apiGroup: null, kind: "PersistentVolumeClaim", name: "data" },
      { kind: "Node", name: "n1" },
    ],
  },
  status: { conditions: [{ type: "Ready", status: "False" }] },
};

test.for([
  ["numbers in nested lists", byField(Pod, "spec.containers.ports.containerPort"), ["80", "0"]],
  ["a boolean", byField(Pod, "spec.hostNetwork"), ["false"]],
  ["an empty field", byField(Pod, "spec.nodeName"), []],
  ["a missing field", byField(Pod, "status.phase", { missing: "" }), [""]],
  ["an inherited name", byField(Pod, "metadata.labels.constructor"), []],
  ["another kind's field", byField(Node, "metadata.name"), []],
  ["an empty label", byLabel("app"), [""]],
  ["an absent label", byLabel("constructor"), []],
  ["an annotation", byAnnotation("example.com/path"), ["a/b"]],
  ["owners' uids", byOwnerUid(), ["1", "2", "3"]],
  ["the controller's uid", byOwnerUid({ controller: true }), ["1"]],
  ["owners of a kind", byOwner(ReplicaSet), ["rs", "old"]],
  ["the controller of a kind", byOwner(ReplicaSet, { controller: true }), ["rs"]],
  ["a condition", byCondition(Pod, "Ready", { missing: "True" }), ["False"]],
  ["an unreported condition", byCondition(Pod, "Initialized"), ["Unknown"]],
  ["references in every spelling", byReference(Pod, "spec.refs", Deployment), ["ns/a", "other/b", "ns/c"]],
  ["a reference to the core group", byReference(Pod, "spec.refs", PersistentVolumeClaim), ["ns/data"]],
  ["a reference to a cluster-scoped kind", byReference(Pod, "spec.refs", Node), ["n1"]],
])("by %s", ([, index, keys]) => {
  const store = createStore(Pod, { indexes: { index }, onError: expect.unreachable });
  store.set(pod);
  expect(store.keys("index")).toEqual(keys);
});
