import { type FieldProblem, isRecord, labelKeyProblem, labelValueProblem } from "@kubeloom/api";
import { problemAt } from "./bulk.ts";
import { NodeError } from "./node-error.ts";

const effects: readonly unknown[] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/** A node has at most one taint with each key and effect. */
export interface Taint {
  readonly key: string;
  readonly value?: string;
  /** `NoSchedule`, `PreferNoSchedule` or `NoExecute`. */
  readonly effect: string;
  readonly timeAdded?: string;
}

/** The taint with this key and effect, or with no effect given, all that have this key. */
export interface TaintMatch {
  readonly key: string;
  readonly effect?: string;
}

export interface TaintChange {
  readonly add?: readonly Taint[];
  readonly remove?: readonly TaintMatch[];
}

export interface TaintRules {
  /** `false` fails a node on which a taint to add has another value. Default: true. */
  readonly overwrite?: boolean;
  /**
   * kubectl's rules, which are not safe to repeat: removing a taint that is absent fails the node, and
   * without `overwrite` so does adding one that is there with the same value. Default: false.
   */
  readonly strict?: boolean;
}

export function taintID({ key, effect }: TaintMatch): string {
  return effect === undefined ? key : `${key}:${effect}`;
}

function covers({ key, effect }: TaintMatch, taint: Taint): boolean {
  return key === taint.key && (effect === undefined || effect === taint.effect);
}

function isAmong(taints: readonly Taint[], taint: Taint): boolean {
  return taints.some((other) => covers(taint, other) && (other.value ?? "") === (taint.value ?? ""));
}

/** Whether two lists have the same keys, values and effects. Their order means nothing to Kubernetes. */
export function sameTaints(a: readonly Taint[], b: readonly Taint[]): boolean {
  return a.length === b.length && a.every((taint) => isAmong(b, taint));
}

export function taintProblem(taint: unknown, effectIs: "required" | "optional"): string | undefined {
  if (!isRecord(taint)) return "must be an object with a key and an effect";
  const { key, value = "", effect } = taint;
  const effectFits = effects.includes(effect) || (effect === undefined && effectIs === "optional");
  return (
    labelKeyProblem(key) ??
    labelValueProblem(value) ??
    (effectFits ? undefined : "the effect must be NoSchedule, PreferNoSchedule or NoExecute")
  );
}

/** Checks taints one after another: each must be valid, and must not repeat an earlier one. */
export function createTaintCheck(): (taint: Taint) => string | undefined {
  const seen = new Set<string>();
  return (taint) => {
    const problem = taintProblem(taint, "required");
    if (problem) return problem;
    if (seen.has(taintID(taint))) return `${taintID(taint)} is given twice`;
    seen.add(taintID(taint));
    return undefined;
  };
}

/** Everything wrong with a list of taints found at `field`. */
export function taintProblems(taints: readonly Taint[], field: string): FieldProblem[] {
  if (!Array.isArray(taints as unknown)) return problemAt(field, "must be a list of taints");
  const check = createTaintCheck();
  return taints.flatMap((taint, i) => problemAt(`${field}[${i}]`, check(taint)));
}

export function taintChangeProblems({ add = [], remove = [] }: TaintChange): FieldProblem[] {
  if (!Array.isArray(remove as unknown)) return problemAt("remove", "must be a list of taints");
  const problems = [
    ...taintProblems(add, "add"),
    ...remove.flatMap((match, i) => problemAt(`remove[${i}]`, taintProblem(match, "optional"))),
  ];
  if (problems.length > 0) return problems;
  return add.flatMap((taint) =>
    problemAt(
      "",
      remove.some((match) => covers(match, taint)) && `cannot both add and remove ${taintID(taint)}`,
    ),
  );
}

/** The additions whose key and effect are taken. */
export function existingTaints(current: readonly Taint[], add: readonly Taint[]): Taint[] {
  return add.filter((taint) => current.some((other) => covers(taint, other)));
}

/** The additions, then the taints that they do not replace, less the removals. `missed` removed nothing. */
export function mergeTaints(
  current: readonly Taint[],
  { add = [], remove = [] }: TaintChange,
): { taints: Taint[]; missed: TaintMatch[] } {
  let taints = [...add, ...current.filter((old) => !add.some((taint) => covers(taint, old)))];
  const missed: TaintMatch[] = [];
  for (const match of remove) {
    const left = taints.filter((taint) => !covers(match, taint));
    if (left.length === taints.length) missed.push(match);
    taints = left;
  }
  return { taints, missed };
}

/**
 * A node's taints after a valid change.
 * @throws NodeError if the rules forbid it.
 */
export function planTaints(
  current: readonly Taint[],
  { add: asked = [], remove }: TaintChange,
  { overwrite = true, strict = false }: TaintRules,
): Taint[] {
  const add = strict ? asked : asked.filter((taint) => !isAmong(current, taint));
  const ids = (list: readonly TaintMatch[]) => list.map(taintID).join(", ");
  const taken = overwrite ? [] : existingTaints(current, add);
  if (taken.length > 0) {
    throw new NodeError("AlreadyExists", `it already has the taint ${ids(taken)}, and overwrite is off`);
  }
  const { taints, missed } = mergeTaints(current, { add, remove });
  if (strict && missed.length > 0) throw new NodeError("TaintNotFound", `it has no taint ${ids(missed)}`);
  return taints;
}
