import { conditions } from "./common-shapes.ts";
import { defineResource, firstServed, type ObjectOf } from "./resource.ts";
import { boolean, integer, list, object, schemaOf, string } from "./shape.ts";

export * from "./providers.ts";

const machinePool = {
  kind: "MachinePool",
  plural: "machinepools",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      spec: object({
        clusterName: string,
        replicas: integer,
        providerIDList: list(string),
        template: object({}),
      }),
      status: object({
        nodeRefs: list(object({ name: string })),
        replicas: integer,
        phase: string,
        conditions,
      }),
    }),
  ),
} as const;

export const MachinePoolV1beta2 = defineResource({ ...machinePool, apiVersion: "cluster.x-k8s.io/v1beta2" });
export const MachinePoolV1beta1 = defineResource({ ...machinePool, apiVersion: "cluster.x-k8s.io/v1beta1" });
export const MachinePool = firstServed([MachinePoolV1beta2, MachinePoolV1beta1]);
export type MachinePool = ObjectOf<typeof MachinePool>;

const machine = {
  kind: "Machine",
  plural: "machines",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      spec: object({ clusterName: string, providerID: string, version: string, failureDomain: string }),
      status: object({ nodeRef: object({ name: string }), phase: string, conditions }),
    }),
  ),
} as const;

export const MachineV1beta2 = defineResource({ ...machine, apiVersion: "cluster.x-k8s.io/v1beta2" });
export const MachineV1beta1 = defineResource({ ...machine, apiVersion: "cluster.x-k8s.io/v1beta1" });
export const Machine = firstServed([MachineV1beta2, MachineV1beta1]);
export type Machine = ObjectOf<typeof Machine>;

const clusterSpec = { paused: boolean, controlPlaneEndpoint: object({ host: string, port: integer }) };
const clusterStatus = object({ phase: string, conditions });
const cluster = { kind: "Cluster", plural: "clusters", scope: "Namespaced" } as const;

export const ClusterV1beta2 = defineResource({
  ...cluster,
  apiVersion: "cluster.x-k8s.io/v1beta2",
  schema: schemaOf(
    object({
      spec: object({
        ...clusterSpec,
        topology: object({ classRef: object({ name: string, namespace: string }), version: string }),
      }),
      status: clusterStatus,
    }),
  ),
});
export const ClusterV1beta1 = defineResource({
  ...cluster,
  apiVersion: "cluster.x-k8s.io/v1beta1",
  schema: schemaOf(
    object({
      spec: object({
        ...clusterSpec,
        topology: object({ class: string, classNamespace: string, version: string }),
      }),
      status: clusterStatus,
    }),
  ),
});
export const Cluster = firstServed([ClusterV1beta2, ClusterV1beta1]);
export type Cluster = ObjectOf<typeof Cluster>;

const extensionConfig = {
  kind: "ExtensionConfig",
  plural: "extensionconfigs",
  scope: "Cluster",
  schema: schemaOf(
    object({
      spec: object({
        clientConfig: object({
          url: string,
          caBundle: string,
          service: object({ namespace: string, name: string }),
        }),
      }),
      status: object({ conditions }),
    }),
  ),
} as const;

export const ExtensionConfigV1beta2 = defineResource({
  ...extensionConfig,
  apiVersion: "runtime.cluster.x-k8s.io/v1beta2",
});
export const ExtensionConfigV1alpha1 = defineResource({
  ...extensionConfig,
  apiVersion: "runtime.cluster.x-k8s.io/v1alpha1",
});
export const ExtensionConfig = firstServed([ExtensionConfigV1beta2, ExtensionConfigV1alpha1]);
export type ExtensionConfig = ObjectOf<typeof ExtensionConfig>;
