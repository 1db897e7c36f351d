import { Cluster, ExtensionConfig, Machine, MachinePool } from "@kubeloom/api/cluster-api";
import { byField } from "./builders/fields.ts";
import { byAnnotation } from "./builders/metadata.ts";
import { defineIndex, type Indexes } from "./index-function.ts";
import type { MachineIndexName, MachinePoolIndexName } from "./node-lookup.ts";
import { providerIDIndex, type ProviderIDOptions } from "./provider-id.ts";

export { machineForNode, machinePoolForNode, type NodeLookupOptions } from "./node-lookup.ts";

const byNodeRefs = defineIndex(MachinePool, (pool) => pool.status?.nodeRefs?.map((ref) => ref.name ?? ""));

/** {@link machinePoolIndexes}, with another reading of provider ids. */
export function defineMachinePoolIndexes(
  options: ProviderIDOptions = {},
): Indexes<MachinePool, MachinePoolIndexName> {
  return {
    "status.nodeRefs.name": byNodeRefs,
    "spec.providerIDList": providerIDIndex(MachinePool, (pool) => pool.spec?.providerIDList, options),
  };
}

export const machinePoolIndexes: Indexes<MachinePool, MachinePoolIndexName> = defineMachinePoolIndexes();

/** {@link machineIndexes}, with another reading of provider ids. */
export function defineMachineIndexes(options: ProviderIDOptions = {}): Indexes<Machine, MachineIndexName> {
  return {
    "status.nodeRef.name": byField(Machine, "status.nodeRef.name"),
    "spec.providerID": providerIDIndex(Machine, (machine) => [machine.spec?.providerID], options),
  };
}

export const machineIndexes: Indexes<Machine, MachineIndexName> = defineMachineIndexes();

function classOf(cluster: Cluster): { readonly namespace?: string; readonly name?: string } | undefined {
  if (cluster.apiVersion !== "cluster.x-k8s.io/v1beta1") return cluster.spec?.topology?.classRef;
  return { namespace: cluster.spec?.topology?.classNamespace, name: cluster.spec?.topology?.class };
}

/** By `namespace/name` of the ClusterClass. */
export const clusterIndexes: Indexes<Cluster, "spec.topology.classRef"> = {
  "spec.topology.classRef": defineIndex(Cluster, (cluster) => {
    const { namespace, name } = classOf(cluster) ?? {};
    return name ? `${namespace || cluster.metadata.namespace}/${name}` : undefined;
  }),
};

/** By `namespace/name` of the Secret that holds the CA. */
export const extensionConfigIndexes: Indexes<
  ExtensionConfig,
  "metadata.annotations[runtime.cluster.x-k8s.io/inject-ca-from-secret]"
> = {
  "metadata.annotations[runtime.cluster.x-k8s.io/inject-ca-from-secret]": defineIndex(
    ExtensionConfig,
    byAnnotation("runtime.cluster.x-k8s.io/inject-ca-from-secret"),
  ),
};
