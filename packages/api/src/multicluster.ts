import { conditions } from "./common-shapes.ts";
import { defineResource, type ObjectOf } from "./resource.ts";
import { list, object, schemaOf, string } from "./shape.ts";

const providers = list(object({ name: string, cluster: object({ server: string }) }));

/** SIG-Multicluster's neutral record of a cluster. */
export const ClusterProfile = defineResource({
  apiVersion: "multicluster.x-k8s.io/v1alpha1",
  kind: "ClusterProfile",
  plural: "clusterprofiles",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      spec: object({ displayName: string, clusterManager: object({ name: string }) }),
      status: object({
        version: object({ kubernetes: string }),
        properties: list(object({ name: string, value: string, lastObservedTime: string })),
        accessProviders: providers,
        credentialProviders: providers,
        conditions,
      }),
    }),
  ),
});
export type ClusterProfile = ObjectOf<typeof ClusterProfile>;
