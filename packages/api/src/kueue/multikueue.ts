import { conditions } from "../common-shapes.ts";
import { defineResource, firstServed, type ObjectOf } from "../resource.ts";
import { list, object, schemaOf, string } from "../shape.ts";
import { v1beta1, v1beta2 } from "./versions.ts";

const config = {
  kind: "MultiKueueConfig",
  plural: "multikueueconfigs",
  scope: "Cluster",
  hasStatus: false,
  schema: schemaOf(object({ spec: object({ clusters: list(string) }) })),
} as const;

export const MultiKueueConfigV1beta2 = defineResource({ ...config, apiVersion: v1beta2 });
export const MultiKueueConfigV1beta1 = defineResource({ ...config, apiVersion: v1beta1 });
export const MultiKueueConfig = firstServed([MultiKueueConfigV1beta2, MultiKueueConfigV1beta1]);
export type MultiKueueConfig = ObjectOf<typeof MultiKueueConfig>;

const cluster = { kind: "MultiKueueCluster", plural: "multikueueclusters", scope: "Cluster" } as const;
const kubeConfig = object({ location: string, locationType: string });
const status = object({ conditions });

export const MultiKueueClusterV1beta2 = defineResource({
  ...cluster,
  apiVersion: v1beta2,
  schema: schemaOf(
    object({
      spec: object({ clusterSource: object({ kubeConfig, clusterProfileRef: object({ name: string }) }) }),
      status,
    }),
  ),
});
export const MultiKueueClusterV1beta1 = defineResource({
  ...cluster,
  apiVersion: v1beta1,
  schema: schemaOf(object({ spec: object({ kubeConfig }), status })),
});
export const MultiKueueCluster = firstServed([MultiKueueClusterV1beta2, MultiKueueClusterV1beta1]);
export type MultiKueueCluster = ObjectOf<typeof MultiKueueCluster>;
