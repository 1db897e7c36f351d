import { conditions, labelSelector, quantities, taints } from "./common-shapes.ts";
import { defineResource, firstServed, type ObjectOf } from "./resource.ts";
import { boolean, integer, list, object, schemaOf, string } from "./shape.ts";

export * from "./ocm-placement.ts";

export const ManagedCluster = defineResource({
  apiVersion: "cluster.open-cluster-management.io/v1",
  kind: "ManagedCluster",
  plural: "managedclusters",
  scope: "Cluster",
  schema: schemaOf(
    object({
      spec: object({
        hubAcceptsClient: boolean,
        managedClusterClientConfigs: list(object({ url: string })),
        taints,
      }),
      status: object({
        allocatable: quantities,
        capacity: quantities,
        clusterClaims: list(object({ name: string, value: string })),
        version: object({ kubernetes: string }),
        conditions,
      }),
    }),
  ),
});
export type ManagedCluster = ObjectOf<typeof ManagedCluster>;

const placementRule = {
  kind: "PlacementRule",
  plural: "placementrules",
  scope: "Namespaced",
  schema: schemaOf(
    object(
      {
        spec: object({
          schedulerName: string,
          clusters: list(object({ name: string }, "name")),
          clusterSelector: labelSelector,
          clusterConditions: list(object({ type: string, status: string })),
          clusterReplicas: integer,
          resourceHint: object({ type: string, order: string }),
          policies: list(object({ kind: string, name: string })),
        }),
        status: object({ decisions: list(object({ clusterName: string, clusterNamespace: string })) }),
      },
      "spec",
    ),
  ),
} as const;

export const PlacementRuleV1 = defineResource({
  ...placementRule,
  apiVersion: "apps.open-cluster-management.io/v1",
});
/** The version that the Clusternet port of the PlacementRule controller serves. */
export const PlacementRuleV1alpha1 = defineResource({
  ...placementRule,
  apiVersion: "apps.open-cluster-management.io/v1alpha1",
});
export const PlacementRule = firstServed([PlacementRuleV1, PlacementRuleV1alpha1]);
export type PlacementRule = ObjectOf<typeof PlacementRule>;
