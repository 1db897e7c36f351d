import {
  isValidationError,
  keyOf,
  type KubeObject,
  labelMatcher,
  type Labels,
  labelValue,
} from "@kubeloom/api";
import type { Node } from "@kubeloom/api/core";
import { machinePoolForNode, type machinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import type { MachinePool } from "@kubeloom/api/cluster-api";
import type { StoreReader } from "@kubeloom/indexers";
import { osLabel, readOwnership, unownedLabels } from "@kubeloom/node-manager";
import type { NodePolicy } from "./node-policy.ts";

export interface Stores {
  readonly nodes: StoreReader<Node, "spec.providerID">;
  readonly pools: StoreReader<MachinePool, keyof typeof machinePoolIndexes>;
}

interface NodeView {
  readonly owners: readonly string[];
  /** What selectors see. Policies' own labels are left out, or policies could switch each other on and off. */
  readonly labels: Labels | undefined;
}

const views = new WeakMap<KubeObject, NodeView>();

export function viewOf(node: KubeObject): NodeView {
  let view = views.get(node);
  if (view) return view;
  try {
    view = { owners: [...readOwnership(node).keys()], labels: unownedLabels(node) };
  } catch (error) {
    if (!isValidationError(error)) throw error;
    // A policy that matches this node reports the damaged record when it comes to change it.
    view = { owners: [], labels: node.metadata.labels };
  }
  views.set(node, view);
  return view;
}

/** The test for a valid policy's criteria, all but its pool. */
export function labelCriteria({ spec: { os, nodeSelector = {} } }: NodePolicy): (node: Node) => boolean {
  const matches = labelMatcher(nodeSelector);
  return (node) => {
    const { labels } = viewOf(node);
    return matches(labels) && (os === undefined || labelValue(labels, osLabel) === os);
  };
}

/**
 * Whether a node is in a pool, or why that cannot be told. Only the provider id counts: the pool's
 * nodes may be in another cluster, where the same names are used.
 */
export function inPool(node: Node, poolKey: string, { nodes, pools }: Stores): boolean | Error {
  const match = machinePoolForNode(pools, node, { providerIDOnly: true });
  const claimants =
    match.outcome === "found" ? [match.object] : match.outcome === "ambiguous" ? match.candidates : [];
  if (!claimants.some(({ metadata }) => keyOf(metadata) === poolKey)) return false;
  if (claimants.length > 1) return new Error("several MachinePools list its provider id");
  if (nodes.by("spec.providerID", node.spec?.providerID).length > 1)
    return new Error("another node has its provider id");
  return true;
}

/** The provider ids of a pool that no node in this cluster has. */
export function missingProviderIDs(pool: MachinePool, nodes: Stores["nodes"]): string[] {
  return [...new Set(pool.spec?.providerIDList)].filter((id) => nodes.by("spec.providerID", id).length === 0);
}
