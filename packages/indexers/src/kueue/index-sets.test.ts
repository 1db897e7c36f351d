import { expect, test } from "vitest";
import * as kueue from "../kueue.ts";

const of =
  (kind, version = "v1beta2") =>
  (spec, metadata = {}) => ({ apiVersion: `kueue.x-k8s.io/${version}`, kind, metadata, spec });
const pod = (metadata, spec = {}) => ({ apiVersion: "v1", kind: "Pod", metadata, spec });
const requests = { cpu: 1, "a.io/gpu": "1", "a.io/none": "0Ki", "kubernetes.io/native": 1 };
const pinned = { nodeSelector: { "kubernetes.io/hostname": "n1" } };
const topology = { annotations: { "kueue.x-k8s.io/podset-required-topology": "rack" } };
const owners = {
  ownerReferences: [
    { apiVersion: "v1", kind: "Pod", name: "p" },
    { apiVersion: "v2", kind: "Pod", name: "q" },
  ],
};
const indexes = {
  ...kueue.workloadIndexes,
  ...kueue.clusterQueueIndexes,
  ...kueue.kueuePodIndexes,
  ...kueue.multiKueueConfigIndexes,
  ...kueue.defineMultiKueueClusterIndexes({ namespace: "k" }),
  ...kueue.defineWorkloadOwnerIndexes({ apiVersion: "v1", kind: "Pod" }),
};
const [workload, oldWorkload] = [of("Workload"), of("Workload", "v1beta1")];
const [cluster, oldCluster] = [of("MultiKueueCluster"), of("MultiKueueCluster", "v1beta1")];

test.for([
  ["spec.queueName", workload({}), [""]],
  ["status.quotaReserved", workload({}), ["False"]],
  [
    "spec.extendedResources",
    workload({ podSets: [{ template: { spec: { initContainers: [{ resources: { requests } }] } } }] }),
    ["a.io/gpu"],
  ],
  [
    "spec.priorityClassRef",
    workload({ priorityClassRef: { group: "kueue.x-k8s.io", kind: "WorkloadPriorityClass", name: "a" } }),
    ["a"],
  ],
  [
    "spec.priorityClassRef",
    oldWorkload({ priorityClassSource: "kueue.x-k8s.io/workloadpriorityclass", priorityClassName: "a" }),
    ["a"],
  ],
  [
    "spec.priorityClassRef",
    oldWorkload({ priorityClassSource: "scheduling.k8s.io/priorityclass", priorityClassName: "a" }),
    [],
  ],
  [".metadata.ownerReferences[.Pod]", workload({}, owners), ["p"]],
  [
    "spec.admissionChecks",
    of("ClusterQueue")({ admissionChecksStrategy: { admissionChecks: [{ name: "a" }] } }),
    ["a"],
  ],
  ["spec.admissionChecks", of("ClusterQueue", "v1beta1")({ admissionChecks: ["a"] }), ["a"]],
  ["spec.multiKueueClusters", of("MultiKueueConfig")({ clusters: ["a", "b"] }), ["a", "b"]],
  ["spec.kubeconfigs", cluster({ clusterSource: { kubeConfig: { location: "a" } } }), ["k/a"]],
  ["spec.kubeconfigs", oldCluster({ kubeConfig: { location: "a" } }), ["k/a"]],
  ["spec.clusterProfiles", cluster({ clusterSource: { clusterProfileRef: { name: "a" } } }), ["k/a"]],
  ["metadata.tas", pod({}), ["false"]],
  ["spec.nodeSelector.hostname", pod(topology, pinned), ["n1"]],
  ["spec.nodeSelector.hostname", pod({}, pinned), []],
  ["metadata.workloadSliceName", pod({ annotations: { "kueue.x-k8s.io/workload": "w" } }), ["w"]],
  ["PodGroupNameCacheKey", pod({ labels: { "kueue.x-k8s.io/pod-group-name": "" } }), []],
])("%s of %j", ([name, object, keys]) => {
  expect([indexes[name](object)].flat().filter((key) => key !== undefined)).toEqual(keys);
});
