import { conditions } from "./common-shapes.ts";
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

const operatorSchema = schemaOf(
  object({
    spec: object({ version: string, fetchConfig: object({ url: string, oci: string }) }),
    status: object({ installedVersion: string, contract: string, conditions }),
  }),
);

function operatorKind<Kind extends string>(kind: Kind) {
  return defineResource({
    apiVersion: "operator.cluster.x-k8s.io/v1alpha2",
    kind,
    plural: `${kind.toLowerCase()}s`,
    scope: "Namespaced",
    schema: operatorSchema,
  });
}

export const CoreProvider = operatorKind("CoreProvider");
export const BootstrapProvider = operatorKind("BootstrapProvider");
export const ControlPlaneProvider = operatorKind("ControlPlaneProvider");
export const InfrastructureProvider = operatorKind("InfrastructureProvider");
export const IPAMProvider = operatorKind("IPAMProvider");
export const RuntimeExtensionProvider = operatorKind("RuntimeExtensionProvider");
export const AddonProvider = operatorKind("AddonProvider");

/** The Cluster API Operator's kinds. An object's kind is the provider's type, and its name the provider's name. */
export const operatorProviderKinds = [
  CoreProvider,
  BootstrapProvider,
  ControlPlaneProvider,
  InfrastructureProvider,
  IPAMProvider,
  RuntimeExtensionProvider,
  AddonProvider,
] as const;
export type OperatorProvider = ObjectOf<(typeof operatorProviderKinds)[number]>;
