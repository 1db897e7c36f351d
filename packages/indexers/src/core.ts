import { controllerOf, type KubeObject } from "@kubeloom/api";
import { Event, Job, Node, Pod, ReplicaSet } from "@kubeloom/api/core";
import { byField } from "./builders/fields.ts";
import { byOwnerUid } from "./builders/metadata.ts";
import { defineIndex, type Indexes } from "./index-function.ts";
import { providerIDIndex, type ProviderIDOptions } from "./provider-id.ts";

/** For any kind. Queries narrow by namespace without it; this gives `keys` and `countBy`. */
export const namespaceIndexes: Indexes<KubeObject, "namespace"> = {
  namespace: ({ metadata }) => metadata.namespace ?? "",
};

/** {@link nodeIndexes}, with another reading of provider ids. */
export function defineNodeIndexes(options: ProviderIDOptions = {}): Indexes<Node, "spec.providerID"> {
  return { "spec.providerID": providerIDIndex(Node, (node) => [node.spec?.providerID], options) };
}

export const nodeIndexes: Indexes<Node, "spec.providerID"> = defineNodeIndexes();

export const podIndexes: Indexes<Pod, "spec.nodeName" | "podController" | "pod-pvc-index"> = {
  "spec.nodeName": byField(Pod, "spec.nodeName"),
  podController: defineIndex(Pod, (pod) => {
    const { namespace } = pod.metadata;
    const owner = controllerOf(pod);
    return owner ? `${namespace}/${owner.kind}/${owner.name}/${owner.uid}` : namespace;
  }),
  "pod-pvc-index": defineIndex(Pod, ({ metadata, spec }) =>
    spec?.volumes?.map(({ name, persistentVolumeClaim, ephemeral }) => {
      const claim = persistentVolumeClaim?.claimName ?? (ephemeral && `${metadata.name}-${name}`);
      return claim ? `${metadata.namespace}/${claim}` : undefined;
    }),
  ),
};

export const replicaSetIndexes: Indexes<ReplicaSet, "controllerUID"> = {
  controllerUID: defineIndex(ReplicaSet, byOwnerUid({ controller: true })),
};

export const jobIndexes: Indexes<Job, "jobControllerUID"> = {
  jobControllerUID: defineIndex(Job, byOwnerUid({ controller: true })),
};

export const eventIndexes: Indexes<Event, "involvedObject.name"> = {
  "involvedObject.name": byField(Event, "involvedObject.name"),
};
