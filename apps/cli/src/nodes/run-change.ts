import {
  type BulkOptions,
  type BulkReport,
  createNodeManager,
  isDrainError,
  type NodeManager,
  type NodeRef,
  type NodeResult,
} from "@kubeloom/node-manager";
import { connectTo } from "../cluster-options.ts";
import { interruptSignal } from "../interrupt.ts";
import { note, print, printable } from "../output.ts";
import type { ChangeFlags } from "./flags.ts";
import { startProgress } from "./progress.ts";
import { checkSelection, findByFlags, nodeNames } from "./selection.ts";

/** Where a change under way can write lines. */
export interface Lines {
  /** A result for people to read. It is left out when a program is reading. */
  result(text: string): void;
  note(text: string): void;
}

export interface Change {
  /** What follows a node's name when it was changed, and when it needed no change. */
  readonly words: readonly [changed: string, unchanged: string];
  run(
    manager: NodeManager,
    call: { nodes: readonly NodeRef[]; options: BulkOptions; lines: Lines },
  ): Promise<BulkReport>;
}

const dryRuns = {
  none: { dryRun: false, suffix: "" },
  client: { dryRun: "client", suffix: " (dry run)" },
  server: { dryRun: true, suffix: " (server dry run)" },
} as const;

function asJson(result: NodeResult) {
  if (result.outcome !== "failed") return result;
  const { error } = result;
  const pods = isDrainError(error) ? error.status.pods : undefined;
  return {
    ...result,
    error: { reason: "reason" in error ? error.reason : error.name, message: error.message, pods },
  };
}

/** Selects nodes, makes a change to them, and prints each one's result. Fails if any node did. */
export async function runChange(words: readonly string[], flags: ChangeFlags, change: Change): Promise<void> {
  const names = nodeNames(words);
  checkSelection(names, flags);
  const signal = interruptSignal();
  using client = await connectTo(flags);
  const manager = createNodeManager(client);
  const nodes =
    names.length > 0
      ? [...new Set(names)]
      : await findByFlags(flags, (query) => manager.findMetadata(query, { signal }));

  const { output, concurrency } = flags;
  const { dryRun, suffix } = dryRuns[flags.dryRun];
  using progress = startProgress(nodes.length);
  const lines: Lines = {
    result(text) {
      if (!output) progress.above(() => print(printable(`${text}${suffix}`)));
    },
    note: (text) => progress.above(() => note(text)),
  };
  function onResult(result: NodeResult): void {
    const node = `node/${result.name}`;
    progress.advance();
    if (result.outcome === "failed") lines.note(`error: ${node}: ${result.error.message}`);
    else if (result.outcome === "not-tried") lines.note(`${node} not tried`);
    else if (output === "name") progress.above(() => print(printable(node)));
    else lines.result(`${node} ${change.words[result.outcome === "unchanged" ? 1 : 0]}`);
  }

  const options = { signal, dryRun, concurrency, onResult, onFailure: "return" } as const;
  const { ok, results } = await change.run(manager, { nodes, options, lines });
  if (output === "json") {
    progress.above(() =>
      print(JSON.stringify({ ok, dryRun: flags.dryRun, results: results.map(asJson) }, null, 2)),
    );
  }
  if (results.length === 0) lines.note("no nodes match");
  if (ok) return;
  process.exitCode = 1;
  const left = results.filter(({ outcome }) => outcome === "failed" || outcome === "not-tried").length;
  if (results.length > 1) lines.note(`error: ${left} of ${results.length} nodes failed or were not tried`);
}
