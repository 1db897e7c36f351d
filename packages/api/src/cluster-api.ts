import { conditions } from "./common-shapes.ts";
import { defineResource, firstServed, type ObjectOf } from "./resource.ts";
import { integer, list, object, schemaOf, string } from "./shape.ts";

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

/** clusterctl's record of one installed provider. Its fields sit at the top level. */
export const Provider = defineResource({
  apiVersion: "clusterctl.cluster.x-k8s.io/v1alpha3",
  kind: "Provider",
  plural: "providers",
  scope: "Namespaced",
  hasStatus: false,
  schema: schemaOf(object({ providerName: string, type: string, version: string, watchedNamespace: string })),
});
export type Provider = ObjectOf<typeof Provider>;
