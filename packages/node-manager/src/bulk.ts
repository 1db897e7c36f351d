import { assertValid, messageOf, type ObjectMeta, type RequestOptions } from "@kubeloom/api";
import pMap from "p-map";

/** A node, by name or as an object. */
export type NodeRef = string | { readonly metadata: Pick<ObjectMeta, "name" | "resourceVersion"> };

export type NodeResult =
  | { readonly name: string; readonly outcome: "changed" | "unchanged" | "not-tried" }
  | { readonly name: string; readonly outcome: "failed"; readonly error: Error };

export interface BulkReport {
  /** Whether every node ended as asked. */
  readonly ok: boolean;
  /** One for each node, in the order given. */
  readonly results: readonly NodeResult[];
}

export interface BulkOptions extends RequestOptions {
  /** Requests in flight. Default: 32. */
  readonly concurrency?: number;
  /** The server checks each change but stores none. */
  readonly dryRun?: boolean;
  /** What to do, once every node has had its turn, if some failed or were not tried. Default: `throw`. */
  readonly onFailure?: "throw" | "return";
}

const failuresShown = 3;

/** Some nodes of a bulk call failed or were not tried. The others did change: see `report`. */
export class BulkError extends Error {
  override readonly name = "BulkError";
  readonly reason: "NodesFailed" | "Aborted";
  readonly report: BulkReport;

  constructor(report: BulkReport, signal: AbortSignal | undefined) {
    const { results } = report;
    const failures = results.filter((result) => result.outcome === "failed");
    const notTried = results.filter((result) => result.outcome === "not-tried").length;
    const counts = `${failures.length} of ${results.length} nodes failed${notTried ? `, ${notTried} not tried` : ""}`;
    const examples = failures.slice(0, failuresShown).map(({ name, error }) => `${name}: ${error.message}`);
    super([counts, ...examples].join("; "), { cause: signal?.aborted ? signal.reason : failures[0]?.error });
    this.reason = signal?.aborted ? "Aborted" : "NodesFailed";
    this.report = report;
  }
}

export function isBulkError(error: unknown): error is BulkError {
  return error instanceof Error && error.name === "BulkError";
}

export function nameOf(node: NodeRef): string {
  return typeof node === "string" ? node : node.metadata.name;
}

/** Runs `change`, which tells whether it changed anything, once for each distinct node. */
export async function forEachNode<N extends NodeRef>(
  nodes: readonly N[],
  change: (node: N) => Promise<boolean>,
  { concurrency = 32, signal, onFailure = "throw" }: BulkOptions,
): Promise<BulkReport> {
  assertValid(
    "the selection",
    Array.isArray(nodes as unknown) ? [] : [{ field: "", message: "must be a list of nodes" }],
  );
  const distinct = new Map(nodes.map((node) => [nameOf(node), node]));
  const results = await pMap(
    distinct,
    async ([name, node]): Promise<NodeResult> => {
      if (signal?.aborted) return { name, outcome: "not-tried" };
      try {
        return { name, outcome: (await change(node)) ? "changed" : "unchanged" };
      } catch (error) {
        return {
          name,
          outcome: "failed",
          error: error instanceof Error ? error : new Error(messageOf(error)),
        };
      }
    },
    { concurrency },
  );
  const report = {
    ok: results.every(({ outcome }) => outcome === "changed" || outcome === "unchanged"),
    results,
  };
  if (!report.ok && onFailure === "throw") throw new BulkError(report, signal);
  return report;
}
