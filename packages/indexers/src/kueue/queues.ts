import { ClusterQueue, LocalQueue, ResourceFlavor } from "@kubeloom/api/kueue";
import { byField } from "../builders/fields.ts";
import { defineIndex, type Indexes } from "../index-function.ts";

export const localQueueIndexes: Indexes<LocalQueue, "spec.clusterQueue"> = {
  "spec.clusterQueue": byField(LocalQueue, "spec.clusterQueue", { missing: "" }),
};

export const clusterQueueIndexes: Indexes<ClusterQueue, "spec.admissionChecks"> = {
  "spec.admissionChecks": defineIndex(ClusterQueue, (queue) => [
    ...(queue.spec?.admissionChecksStrategy?.admissionChecks?.map(({ name }) => name) ?? []),
    ...((queue.apiVersion === "kueue.x-k8s.io/v1beta1" && queue.spec?.admissionChecks) || []),
  ]),
};

export const resourceFlavorIndexes: Indexes<ResourceFlavor, "spec.topologyName"> = {
  "spec.topologyName": byField(ResourceFlavor, "spec.topologyName"),
};
