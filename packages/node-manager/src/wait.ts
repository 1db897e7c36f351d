import { setTimeout as sleep } from "node:timers/promises";
import { assertValid, type Client } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import { distinctNodes, type NodeRef, wholeNumberProblems } from "./bulk.ts";
import { startDeadline } from "./deadline.ts";
import { NodeError } from "./node-error.ts";
import { isPassing, snapshot } from "./requests.ts";

export interface WaitOptions {
  readonly signal?: AbortSignal;
  /** The deadline of the whole wait. Default: none. */
  readonly timeoutMs?: number;
}

const namesShown = 10;
const pauseMs = 1000;

export async function waitForNodes(
  client: Client,
  { nodes, condition }: { nodes: readonly NodeRef[]; condition: (node: Node) => boolean },
  options: WaitOptions = {},
): Promise<Node[]> {
  assertValid("the call", wholeNumberProblems("timeoutMs", options.timeoutMs, 1));
  const wanted = distinctNodes(nodes);
  const names = [...wanted.keys()];
  const [only] = names.length === 1 ? names : [];
  using deadline = startDeadline(options.timeoutMs, options.signal);
  const selection = { signal: deadline.signal, fields: only ? { "metadata.name": only } : undefined };

  const met = new Map<string, Node>();
  const see = (node: Node, exists: boolean) => {
    const { name } = node.metadata;
    if (exists && wanted.has(name) && condition(node)) met.set(name, node);
    else met.delete(name);
  };

  async function follow(): Promise<void> {
    const { items, resourceVersion } = await snapshot(client, Node, selection);
    met.clear();
    for (const node of items) see(node, true);
    if (met.size === wanted.size) return;
    for await (const event of client.watch(Node, { ...selection, resourceVersion })) {
      if (event.type !== "BOOKMARK") see(event.object, event.type !== "DELETED");
      if (met.size === wanted.size) return;
    }
  }

  try {
    while (met.size < wanted.size) {
      await follow().catch((error: unknown) => {
        if (!isPassing(error)) throw error;
      });
      if (met.size < wanted.size) await sleep(pauseMs, 0, { signal: deadline.signal });
    }
  } catch (error) {
    options.signal?.throwIfAborted();
    if (!deadline.expired) throw error;
    const late = names.filter((name) => !met.has(name));
    const more = late.length > namesShown ? ` and ${late.length - namesShown} more` : "";
    const list = `${late.slice(0, namesShown).join(", ")}${more}`;
    throw new NodeError("Timeout", `after ${options.timeoutMs} ms the condition is not met by ${list}`);
  }
  return names.flatMap((name) => met.get(name) ?? []);
}
