import type { Client } from "@kubeloom/api";
import {
  type BulkOptions,
  type BulkReport,
  forEachNode,
  nameOf,
  type NodeRef,
  type NodeResult,
} from "../bulk.ts";
import { setUnschedulable } from "../cordon.ts";
import { emptyNode, type EmptyOptions } from "./empty-node.ts";
import {
  checkDrainOptions,
  type DrainPassOptions,
  evictDuePods,
  type KnownDaemonSets,
  surveyNode,
} from "./pass.ts";
import type { DrainStatus } from "./status.ts";

export interface DrainOptions extends EmptyOptions, Omit<BulkOptions, "timeoutMs"> {
  /** Called as each node is cordoned, which all are before the first is drained. */
  readonly onCordon?: (result: NodeResult) => void;
}

export async function drainOnce(
  client: Client,
  node: NodeRef,
  options: DrainPassOptions = {},
): Promise<DrainStatus> {
  checkDrainOptions(options);
  const name = nameOf(node);
  await setUnschedulable(client, { name, unschedulable: true }, options);
  return evictDuePods(client, await surveyNode(client, { node: name, known: new Set() }, options), options);
}

export async function drainNodes(
  client: Client,
  nodes: readonly NodeRef[],
  options: DrainOptions = {},
): Promise<BulkReport> {
  checkDrainOptions(options);
  const { signal, dryRun, concurrency = 1, onCordon } = options;
  // All first, so that no pod moves to a node that is about to be drained.
  const { results } = await forEachNode(
    nodes,
    (node) => setUnschedulable(client, { name: nameOf(node), unschedulable: true }, { signal, dryRun }),
    { signal, onResult: onCordon, onFailure: "return" },
  );
  const cordons = new Map(results.map((result) => [result.name, result]));
  const known: KnownDaemonSets = new Set();

  async function drain(node: string) {
    const cordon = cordons.get(node);
    if (cordon?.outcome === "failed") throw cordon.error;
    const evicted = await emptyNode(client, { node, known }, options);
    return evicted || cordon?.outcome === "changed" ? "changed" : "unchanged";
  }
  return forEachNode([...cordons.keys()], drain, { ...options, concurrency });
}
