import { labelValue } from "@kubeloom/api";
import { DeviceClass, Job, LimitRange, Pod, ResourceSlice } from "@kubeloom/api/core";
import { byField } from "../builders/fields.ts";
import { byAnnotation, byOwnerUid } from "../builders/metadata.ts";
import { defineIndex, type Indexes } from "../index-function.ts";

const topologyRequests = [
  "kueue.x-k8s.io/podset-required-topology",
  "kueue.x-k8s.io/podset-preferred-topology",
  "kueue.x-k8s.io/podset-unconstrained-topology",
  "kueue.x-k8s.io/podset-slice-required-topology",
  "kueue.x-k8s.io/podset-slice-required-topology-constraints",
];

function isTopologyAware({ metadata }: Pod): boolean {
  return topologyRequests.some((key) => labelValue(metadata.annotations, key) !== undefined);
}

const byWorkload = byAnnotation("kueue.x-k8s.io/workload");
const bySlice = byAnnotation("kueue.x-k8s.io/workload-slice-name");

/** Kueue's `spec.nodeName` is left out: it would clash with the one in `podIndexes` on a shared store. */
export const kueuePodIndexes: Indexes<
  Pod,
  | "metadata.workload"
  | "metadata.workloadSliceName"
  | "metadata.tas"
  | "spec.nodeSelector.hostname"
  | "PodGroupNameCacheKey"
> = {
  "metadata.workload": defineIndex(Pod, byWorkload),
  "metadata.workloadSliceName": defineIndex(Pod, (pod) => bySlice(pod) ?? byWorkload(pod)),
  "metadata.tas": defineIndex(Pod, (pod) => String(isTopologyAware(pod))),
  "spec.nodeSelector.hostname": defineIndex(Pod, (pod) =>
    isTopologyAware(pod) ? pod.spec?.nodeSelector?.["kubernetes.io/hostname"] : undefined,
  ),
  PodGroupNameCacheKey: defineIndex(
    Pod,
    ({ metadata }) => metadata.labels?.["kueue.x-k8s.io/pod-group-name"] || undefined,
  ),
};

export const kueueJobIndexes: Indexes<Job, "metadata.ownerReferences.uid"> = {
  "metadata.ownerReferences.uid": defineIndex(Job, byOwnerUid()),
};

export const limitRangeIndexes: Indexes<LimitRange, "spec.hasContainerOrPodType"> = {
  "spec.hasContainerOrPodType": defineIndex(LimitRange, ({ spec }) =>
    spec?.limits?.some(({ type }) => type === "Container" || type === "Pod") ? "true" : undefined,
  ),
};

export const deviceClassIndexes: Indexes<DeviceClass, "spec.extendedResourceName"> = {
  "spec.extendedResourceName": byField(DeviceClass, "spec.extendedResourceName"),
};

export const resourceSliceIndexes: Indexes<ResourceSlice, "spec.driver"> = {
  "spec.driver": byField(ResourceSlice, "spec.driver", { missing: "" }),
};
