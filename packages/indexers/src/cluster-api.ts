import { labelValue } from "@kubeloom/api";
import { MachinePool } from "@kubeloom/api/cluster-api";
import type { Node } from "@kubeloom/api/core";
import { defineIndex } from "./index-function.ts";
import { providerIDIndex, type ProviderIDOptions } from "./provider-id.ts";
import type { StoreReader } from "./store-types.ts";

const clusterNameKey = "cluster.x-k8s.io/cluster-name";
const clusterNamespaceKey = "cluster.x-k8s.io/cluster-namespace";

const byNodeRef = defineIndex(MachinePool, (pool) => pool.status?.nodeRefs?.map((ref) => ref.name ?? ""));

/** {@link machinePoolIndexes}, with another reading of provider ids. */
export function defineMachinePoolIndexes(options: ProviderIDOptions = {}) {
  return {
    "status.nodeRefs.name": byNodeRef,
    "spec.providerIDList": providerIDIndex(MachinePool, (pool) => pool.spec?.providerIDList, options),
  };
}

/** Cluster API's MachinePool indexes, under its names. */
export const machinePoolIndexes = defineMachinePoolIndexes();

/** The answer to a question that should have one. Several matches are never resolved to the first. */
export type Match<T> =
  | { readonly outcome: "found"; readonly object: T }
  | { readonly outcome: "ambiguous"; readonly candidates: readonly T[] }
  | { readonly outcome: "none" };

export interface NodeLookupOptions {
  /** Skip the lookup by name. Use this when the node may be of another cluster, where names repeat. */
  readonly providerIDOnly?: boolean;
}

/**
 * The MachinePool of a node, found as Cluster API does: by the node's name, then by its provider id,
 * among the pools of the cluster that the node's annotations name.
 */
export function machinePoolForNode(
  pools: StoreReader<MachinePool, keyof typeof machinePoolIndexes>,
  node: Node,
  { providerIDOnly = false }: NodeLookupOptions = {},
): Match<MachinePool> {
  const { name, annotations } = node.metadata;
  const cluster = labelValue(annotations, clusterNameKey);
  const namespace = labelValue(annotations, clusterNamespaceKey) || undefined;
  const lookUp = (index: keyof typeof machinePoolIndexes, key: string | undefined) =>
    pools
      .by(index, key, { namespace })
      .filter(
        (pool) => cluster === undefined || labelValue(pool.metadata.labels, clusterNameKey) === cluster,
      );

  const byName = providerIDOnly ? [] : lookUp("status.nodeRefs.name", name);
  const byID = byName.length === 1 ? [] : lookUp("spec.providerIDList", node.spec?.providerID);
  const candidates = byID.length > 0 ? byID : byName;
  const [object] = candidates;
  if (!object) return { outcome: "none" };
  return candidates.length === 1 ? { outcome: "found", object } : { outcome: "ambiguous", candidates };
}
