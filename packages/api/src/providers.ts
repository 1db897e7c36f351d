import { defineResource, type ObjectOf } from "./resource.ts";
import { object, schemaOf, string } from "./shape.ts";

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
