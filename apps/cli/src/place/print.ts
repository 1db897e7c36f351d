import { describeObject, keyOf } from "@kubeloom/api";
import type { Verdict } from "@kubeloom/placement";
import { printable, table } from "../output.ts";
import type { Outcome } from "./outcome.ts";

/** One element of the JSON output, on one line. */
export function toJson({ object, selected, decision, ...rest }: Outcome): string {
  const verdicts = (decision?.verdicts ?? []).map((verdict) => {
    const { registry, namespace, name } = verdict.cluster;
    return { ...verdict, cluster: { registry, namespace, name } };
  });
  const { namespace, name } = object.metadata;
  // The escapes that make text printable are JSON's too.
  return printable(JSON.stringify({ kind: object.kind, namespace, name, selected, verdicts, ...rest }));
}

const namesShown = 10;

function some(names: readonly string[] = []): string {
  const more = names.length > namesShown ? ` and ${names.length - namesShown} more` : "";
  return names.slice(0, namesShown).join(",") + more;
}

/** The cells of an outcome's line in the summary, by heading. */
export function toRow({ object, selected, moves, message }: Outcome): Record<string, string | undefined> {
  const { namespace, name } = object.metadata;
  const cells = { KIND: object.kind, NAMESPACE: namespace, NAME: name, SELECTED: some(selected) };
  return { ...cells, LEAVES: some(moves?.from), "MOVES TO": some(moves?.to), NOTE: message };
}

export function summary(rows: readonly ReturnType<typeof toRow>[], { moves }: { moves: boolean }): string {
  const head = ["KIND", "NAMESPACE", "NAME", "SELECTED", ...(moves ? ["LEAVES", "MOVES TO"] : []), "NOTE"];
  return table(
    head,
    rows.map((row) => head.map((heading) => row[heading])),
  );
}

function verdictCells(verdict: Verdict): (string | number | undefined)[] {
  const id = [keyOf(verdict.cluster), verdict.cluster.registry, verdict.outcome];
  if (verdict.outcome === "rejected") return [...id, undefined, `${verdict.filter}: ${verdict.reason}`];
  const scores = Object.entries(verdict.scores).map(([name, score]) => `${name}=${score}`);
  return [...id, verdict.total, [scores.join(" "), verdict.reason].filter(Boolean).join("; ")];
}

export function explanation({ object, decision, error, message }: Outcome): string {
  const body = decision
    ? table(["CLUSTER", "REGISTRY", "OUTCOME", "TOTAL", "WHY"], decision.verdicts.map(verdictCells))
    : printable(error ?? message ?? "");
  return `${printable(describeObject(object))}\n${body}\n`;
}
