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
import { type NodePolicy, nodePolicyProblems } from "./node-policy.ts";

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
function labelCriteria({ spec: { os, nodeSelector = {} } }: NodePolicy): (node: Node) => boolean {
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
function inPool(node: Node, poolKey: string, { nodes, pools }: Stores): boolean | Error {
  const match = machinePoolForNode(pools, node, { providerIDOnly: true });
  const claimants =
    match.outcome === "found" ? [match.object] : match.outcome === "ambiguous" ? match.candidates : [];
  if (!claimants.some(({ metadata }) => keyOf(metadata) === poolKey)) return false;
  if (claimants.length > 1) return new Error("several MachinePools list its provider id");
  if (nodes.by("spec.providerID", node.spec?.providerID).length > 1)
    return new Error("another node has its provider id");
  return true;
}

/** Whether a policy matches a node, or why that cannot be told. */
export type Matcher = (node: Node, stores: Stores) => boolean | Error;

const matchers = new WeakMap<NodePolicy, Matcher>();

/** A policy's test of nodes, made once for each version of it. An invalid policy matches none. */
export function matcherOf(policy: NodePolicy): Matcher {
  let matcher = matchers.get(policy);
  if (!matcher) {
    const { machinePool } = policy.spec;
    const poolKey = machinePool && keyOf(machinePool);
    const meetsLabels = nodePolicyProblems(policy).length === 0 ? labelCriteria(policy) : () => false;
    matcher = (node, stores) => meetsLabels(node) && (!poolKey || inPool(node, poolKey, stores));
    matchers.set(policy, matcher);
  }
  return matcher;
}

/** The provider ids of a pool that no node in this cluster has. */
export function missingProviderIDs(pool: MachinePool, nodes: Stores["nodes"]): string[] {
  return [...new Set(pool.spec?.providerIDList)].filter((id) => nodes.by("spec.providerID", id).length === 0);
}
