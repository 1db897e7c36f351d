import { type KubeObject, labelValue } from "@kubeloom/api";
import type { Machine, MachinePool } from "@kubeloom/api/cluster-api";
import type { Node } from "@kubeloom/api/core";
import { type Match, matchOf } from "./match.ts";
import type { StoreReader } from "./store-types.ts";

const clusterNameKey = "cluster.x-k8s.io/cluster-name";
const clusterNamespaceKey = "cluster.x-k8s.io/cluster-namespace";

export type MachineIndexName = "status.nodeRef.name" | "spec.providerID";
export type MachinePoolIndexName = "status.nodeRefs.name" | "spec.providerIDList";

export interface NodeLookupOptions {
  /** Skip the lookup by name. Use this when the node may be of another cluster, where names repeat. */
  readonly providerIDOnly?: boolean;
}

function forNode<T extends KubeObject, Name extends string>(
  store: StoreReader<T, Name>,
  node: Node,
  {
    nameIndex,
    providerIDIndex,
    providerIDOnly,
  }: NodeLookupOptions & { nameIndex: Name; providerIDIndex: Name },
): Match<T> {
  const { name, annotations } = node.metadata;
  const cluster = labelValue(annotations, clusterNameKey);
  const namespace = labelValue(annotations, clusterNamespaceKey);
  const lookUp = (index: Name, key: string | undefined) =>
    store
      .by(index, key, { namespace })
      .filter(
        ({ metadata }) => cluster === undefined || labelValue(metadata.labels, clusterNameKey) === cluster,
      );

  const byName = providerIDOnly ? [] : lookUp(nameIndex, name);
  const byID = byName.length === 1 ? [] : lookUp(providerIDIndex, node.spec?.providerID);
  return matchOf(byID.length > 0 ? byID : byName);
}

/**
 * The MachinePool of a node, found as Cluster API does: by the node's name, then by its provider id,
 * among the pools of the cluster that the node's annotations name.
 */
export function machinePoolForNode(
  pools: StoreReader<MachinePool, MachinePoolIndexName>,
  node: Node,
  options?: NodeLookupOptions,
): Match<MachinePool> {
  return forNode(pools, node, {
    ...options,
    nameIndex: "status.nodeRefs.name",
    providerIDIndex: "spec.providerIDList",
  });
}

/** The Machine of a node, found in the same way as by {@link machinePoolForNode}. */
export function machineForNode(
  machines: StoreReader<Machine, MachineIndexName>,
  node: Node,
  options?: NodeLookupOptions,
): Match<Machine> {
  return forNode(machines, node, {
    ...options,
    nameIndex: "status.nodeRef.name",
    providerIDIndex: "spec.providerID",
  });
}
