import { conditions, quantities, taints } from "./common-shapes.ts";
import { defineResource, type ObjectOf } from "./resource.ts";
import { boolean, object, schemaOf, string } from "./shape.ts";

export const ManagedCluster = defineResource({
  apiVersion: "clusters.clusternet.io/v1beta1",
  kind: "ManagedCluster",
  plural: "managedclusters",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      spec: object({ clusterId: string, clusterType: string, syncMode: string, taints }),
      status: object({
        allocatable: quantities,
        capacity: quantities,
        k8sVersion: string,
        apiserverURL: string,
        lastObservedTime: string,
        readyz: boolean,
        livez: boolean,
        conditions,
      }),
    }),
  ),
});
export type ManagedCluster = ObjectOf<typeof ManagedCluster>;
