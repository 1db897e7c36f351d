import { keyOf } from "@kubeloom/api";
import type { Node } from "@kubeloom/api/core";
import { type Conflict, type NodeManager, planOwnedChange } from "@kubeloom/node-manager";
import { inPool, labelCriteria, type Stores, viewOf } from "./matching.ts";
import type { NodePolicy } from "./node-policy.ts";

export interface NodeProblem {
  readonly node: string;
  readonly message: string;
}

export interface Applied {
  readonly matchingNodes: number;
  readonly failed: readonly NodeProblem[];
  readonly conflicts: readonly NodeProblem[];
}

function describeConflict({ key, value, owner }: Conflict): string {
  return `${key}=${value} is ${owner === undefined ? "set by someone else" : `held by NodePolicy ${owner}`}`;
}

/** Brings every node that a valid policy matches, or has changed before, in line with it. */
export async function applyPolicy(
  policy: NodePolicy,
  { stores, manager }: { stores: Stores; manager: NodeManager },
  signal: AbortSignal,
): Promise<Applied> {
  const { name } = policy.metadata;
  const { machinePool, labels } = policy.spec;
  const meetsLabels = labelCriteria(policy);
  const matches = (node: Node) =>
    meetsLabels(node) && (!machinePool || inPool(node, keyOf(machinePool), stores));
  const affected = stores.nodes.list().filter((node) => matches(node) || viewOf(node).owners.includes(name));

  const matching = new Map<string, readonly Conflict[]>();
  const edit = (node: Node) => {
    matching.delete(node.metadata.name);
    const match = matches(node);
    if (match instanceof Error) throw match;
    if (match) matching.set(node.metadata.name, []);
    const { patch, conflicts } = planOwnedChange(node, name, match ? { labels } : {});
    if (conflicts.length > 0) matching.set(node.metadata.name, conflicts);
    return patch;
  };
  const { results } = await manager.edit(affected, edit, { signal, onFailure: "return" });
  signal.throwIfAborted();

  return {
    matchingNodes: matching.size,
    failed: results.flatMap((result) =>
      result.outcome === "failed" ? [{ node: result.name, message: result.error.message }] : [],
    ),
    conflicts: [...matching]
      .filter(([, conflicts]) => conflicts.length > 0)
      .map(([node, conflicts]) => ({ node, message: conflicts.map(describeConflict).join("; ") })),
  };
}
