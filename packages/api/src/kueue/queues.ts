import { conditions } from "../common-shapes.ts";
import { defineResource, firstServed, type ObjectOf } from "../resource.ts";
import { integer, list, map, object, schemaOf, string } from "../shape.ts";
import { v1beta1, v1beta2 } from "./versions.ts";

const queueStatus = object({ pendingWorkloads: integer, admittedWorkloads: integer, conditions });

const localQueue = {
  kind: "LocalQueue",
  plural: "localqueues",
  scope: "Namespaced",
  schema: schemaOf(
    object({ spec: object({ clusterQueue: string, stopPolicy: string }), status: queueStatus }),
  ),
} as const;

export const LocalQueueV1beta2 = defineResource({ ...localQueue, apiVersion: v1beta2 });
export const LocalQueueV1beta1 = defineResource({ ...localQueue, apiVersion: v1beta1 });
export const LocalQueue = firstServed([LocalQueueV1beta2, LocalQueueV1beta1]);
export type LocalQueue = ObjectOf<typeof LocalQueue>;

const clusterQueue = { kind: "ClusterQueue", plural: "clusterqueues", scope: "Cluster" } as const;
const clusterQueueSpec = {
  stopPolicy: string,
  admissionChecksStrategy: object({
    admissionChecks: list(object({ name: string, onFlavors: list(string) })),
  }),
};

export const ClusterQueueV1beta2 = defineResource({
  ...clusterQueue,
  apiVersion: v1beta2,
  schema: schemaOf(object({ spec: object(clusterQueueSpec), status: queueStatus })),
});
export const ClusterQueueV1beta1 = defineResource({
  ...clusterQueue,
  apiVersion: v1beta1,
  schema: schemaOf(
    object({ spec: object({ ...clusterQueueSpec, admissionChecks: list(string) }), status: queueStatus }),
  ),
});
export const ClusterQueue = firstServed([ClusterQueueV1beta2, ClusterQueueV1beta1]);
export type ClusterQueue = ObjectOf<typeof ClusterQueue>;

const flavor = {
  kind: "ResourceFlavor",
  plural: "resourceflavors",
  scope: "Cluster",
  hasStatus: false,
  schema: schemaOf(object({ spec: object({ nodeLabels: map(string), topologyName: string }) })),
} as const;

export const ResourceFlavorV1beta2 = defineResource({ ...flavor, apiVersion: v1beta2 });
export const ResourceFlavorV1beta1 = defineResource({ ...flavor, apiVersion: v1beta1 });
export const ResourceFlavor = firstServed([ResourceFlavorV1beta2, ResourceFlavorV1beta1]);
export type ResourceFlavor = ObjectOf<typeof ResourceFlavor>;
