import {
  assertValid,
  type FieldProblem,
  messageOf,
  type ObjectMeta,
  type RequestOptions,
} from "@kubeloom/api";
import pMap from "p-map";

/** A node: its name, or an object as the server gave it, whole or as metadata alone. */
export type NodeRef = string | { readonly metadata: ObjectMeta };

/** `applied` means that the node now is as asked, and that the call did not see how it was before. */
export type Success = "changed" | "unchanged" | "applied";

export type NodeResult =
  | { readonly name: string; readonly outcome: Success | "not-tried" }
  | { readonly name: string; readonly outcome: "failed"; readonly error: Error };

export interface BulkReport {
  /** Whether every node ended as asked. */
  readonly ok: boolean;
  /** One for each distinct node, in the order given. */
  readonly results: readonly NodeResult[];
}

export interface ChangeOptions extends RequestOptions {
  /** `true`: the server checks each change but stores none. `"client"`: no change is even sent. */
  readonly dryRun?: boolean | "client";
}

export interface BulkOptions extends ChangeOptions {
  /** Nodes worked on at once. Default: 32, or 1 for a drain or maintenance. */
  readonly concurrency?: number;
  /** What to do, once every node has had its turn, if some failed or were not tried. Default: `throw`. */
  readonly onFailure?: "throw" | "return";
  /** Called with each node's result as soon as it is known. */
  readonly onResult?: (result: NodeResult) => void;
}

export const defaultConcurrency = 32;
const failuresShown = 3;

/** Some nodes of a bulk call failed or were not tried. The others are as asked: see `report`. */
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

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(messageOf(thrown));
}

/** A list of the one problem, or an empty one if there is no message. */
export function problemAt(field: string, message: string | false | undefined): FieldProblem[] {
  return message ? [{ field, message }] : [];
}

export function wholeNumberProblems(field: string, value: number | undefined, least: number): FieldProblem[] {
  const fine = value === undefined || (Number.isInteger(value) && value >= least);
  return problemAt(field, !fine && `must be a whole number from ${least}, not ${value}`);
}

/** The selection by name, each node once. */
export function distinctNodes<N extends NodeRef>(nodes: readonly N[]): Map<string, N> {
  const isNamed = (node: N) => (typeof node === "string" ? node !== "" : Boolean(node?.metadata?.name));
  const fine = Array.isArray(nodes as unknown) && nodes.every(isNamed);
  assertValid("the selection", problemAt("", !fine && "must be a list of nodes or of their names"));
  return new Map(nodes.map((node) => [nameOf(node), node]));
}

export function checkBulkOptions({ concurrency, dryRun }: BulkOptions): void {
  assertValid("the call", [
    ...wholeNumberProblems("concurrency", concurrency, 1),
    ...problemAt(
      "dryRun",
      ![undefined, true, false, "client"].includes(dryRun) && 'must be true, false or "client"',
    ),
  ]);
}

/** Runs `change` once for each distinct node. An error fails that node alone. */
export async function forEachNode<N extends NodeRef>(
  nodes: readonly N[],
  change: (node: N) => Promise<Success | "not-tried">,
  options: BulkOptions,
): Promise<BulkReport> {
  checkBulkOptions(options);
  const { concurrency = defaultConcurrency, signal, onResult } = options;
  const results = await pMap(
    distinctNodes(nodes),
    async ([name, node]) => {
      let result: NodeResult;
      try {
        result = { name, outcome: signal?.aborted ? "not-tried" : await change(node) };
      } catch (error) {
        result = { name, outcome: "failed", error: asError(error) };
      }
      onResult?.(result);
      return result;
    },
    { concurrency },
  );
  return conclude(results, options);
}

/** The report on these results. It is thrown, unless all is well or the caller has asked for it. */
export function conclude(results: readonly NodeResult[], { onFailure, signal }: BulkOptions): BulkReport {
  const ok = results.every(({ outcome }) => outcome !== "failed" && outcome !== "not-tried");
  if (!ok && onFailure !== "return") throw new BulkError({ ok, results }, signal);
  return { ok, results };
}
