import { isApiError } from "@kubeloom/api";
import type { Node } from "@kubeloom/api/core";
import { type BulkReport, type Conflict, type NodeManager, planOwnedChange } from "@kubeloom/node-manager";
import type { ChangeLog } from "./change-log.ts";
import { matcherOf, type Stores, viewOf } from "./matching.ts";
import type { NodePolicy } from "./node-policy.ts";

/** How one version of a policy stands with the nodes, by their names. */
export interface Standing {
  readonly version: string;
  /** The change log's position up to which this is current. */
  position: number;
  readonly matching: Set<string>;
  readonly conflicts: Map<string, string>;
  readonly failed: Map<string, string>;
}

export interface ApplyContext {
  readonly stores: Stores;
  readonly changes: ChangeLog;
  readonly manager: NodeManager;
  readonly signal: AbortSignal;
}

const nouns = { labels: "label", annotations: "annotation", taints: "taint" };

function describeConflict({ section, key, value, owner }: Conflict): string {
  // An annotation's value can be long, and is not for everyone who may read a policy.
  const what = section === "annotations" ? key : `${key}=${value}`;
  return `${nouns[section]} ${what} is ${owner === undefined ? "set by someone else" : `held by NodePolicy ${owner}`}`;
}

/** The nodes that failed, with the cause. One that has been deleted meanwhile is no failure. */
export function failuresIn({ results }: BulkReport): [node: string, message: string][] {
  return results.flatMap((result): [string, string][] =>
    result.outcome === "failed" && !isApiError(result.error, "NotFound")
      ? [[result.name, result.error.message]]
      : [],
  );
}

/** The nodes to look at: all for a new version of a policy, and otherwise those that have changed or failed. */
function resume(policy: NodePolicy, last: Standing | undefined, { stores, changes }: ApplyContext) {
  const version = `${policy.metadata.uid} ${policy.metadata.generation}`;
  const { position } = changes;
  const changed = last?.version === version ? changes.since(last.position) : undefined;
  if (!last || !changed) {
    const standing: Standing = {
      version,
      position,
      matching: new Set(),
      conflicts: new Map(),
      failed: new Map(),
    };
    return { standing, nodes: stores.nodes.list() };
  }
  const names = [...new Set([...changed, ...last.failed.keys()])];
  last.position = position;
  for (const name of names) forget(last, name);
  return { standing: last, nodes: names.flatMap((name) => stores.nodes.get({ name }) ?? []) };
}

function forget({ matching, conflicts, failed }: Standing, node: string): void {
  matching.delete(node);
  conflicts.delete(node);
  failed.delete(node);
}

/**
 * Brings the nodes that a valid policy matches, or has changed before, in line with it. `last` is what
 * its previous run returned, and is used up.
 */
export async function applyPolicy(
  policy: NodePolicy,
  last: Standing | undefined,
  context: ApplyContext,
): Promise<Standing> {
  const { stores, manager, signal } = context;
  const owner = policy.metadata.name;
  const matches = matcherOf(policy);
  const { standing, nodes } = resume(policy, last, context);
  const { machinePool } = policy.spec;
  const hadPool = machinePool && stores.pools.get(machinePool);

  function edit(node: Node) {
    const { name } = node.metadata;
    forget(standing, name);
    // Only the check before the next run can tell a deleted pool from a deleted CRD, which must change nothing.
    if (hadPool && !stores.pools.get(machinePool)) throw new Error("the MachinePool has just gone");
    const match = matches(node, stores);
    if (match instanceof Error) throw match;
    if (match) standing.matching.add(name);
    const { patch, conflicts } = planOwnedChange(node, owner, match ? policy.spec : {});
    if (conflicts.length > 0) standing.conflicts.set(name, conflicts.map(describeConflict).join("; "));
    return patch;
  }

  const affected = nodes.filter((node) => matches(node, stores) || viewOf(node).owners.includes(owner));
  const report = await manager.edit(affected, edit, { signal, onFailure: "return" });
  signal.throwIfAborted();
  for (const [node, message] of failuresIn(report)) standing.failed.set(node, message);
  return standing;
}
