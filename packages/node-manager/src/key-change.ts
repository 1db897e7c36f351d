import {
  type FieldProblem,
  isRecord,
  labelKeyProblem,
  labelProblems,
  type Labels,
  labelValue,
} from "@kubeloom/api";
import { problemAt } from "./bulk.ts";

export type Section = "labels" | "annotations";

/** A change to the labels, or to the annotations, of a node. */
export interface KeyChange {
  readonly set?: Labels;
  /** Keys. One that is absent is fine. */
  readonly remove?: readonly string[];
}

const annotationBytesLimit = 256 * 1024;
/** kubectl overwrites this annotation unasked. */
const changeCause = "kubernetes.io/change-cause";

function annotationKeyProblem(key: unknown): string | undefined {
  return labelKeyProblem(typeof key === "string" ? key.toLowerCase() : key);
}

/** Everything wrong with a map of annotations found at `field`. An absent map is fine. */
export function annotationProblems(annotations: unknown, field: string): FieldProblem[] {
  if (annotations === undefined) return [];
  if (!isRecord(annotations)) return [{ field, message: "must be a map of annotations" }];
  let bytes = 0;
  const problems = Object.entries(annotations).flatMap(([key, value]) => {
    const at = `${field}[${JSON.stringify(key)}]`;
    if (typeof value !== "string") return problemAt(at, "must be a string");
    bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
    return problemAt(at, annotationKeyProblem(key));
  });
  const tooLarge =
    bytes > annotationBytesLimit && `must be at most ${annotationBytesLimit} bytes, not ${bytes}`;
  return [...problems, ...problemAt(field, tooLarge)];
}

export function setAndRemovedProblems({ set, remove = [] }: KeyChange): FieldProblem[] {
  return remove.flatMap((key) =>
    problemAt("", labelValue(set, key) !== undefined && `cannot both set and remove ${JSON.stringify(key)}`),
  );
}

export function keyChangeProblems(section: Section, change: KeyChange): FieldProblem[] {
  const { set, remove = [] } = change;
  if (!Array.isArray(remove as unknown)) return problemAt("remove", "must be a list of keys");
  const [mapProblems, keyProblem] =
    section === "labels" ? [labelProblems, labelKeyProblem] : [annotationProblems, annotationKeyProblem];
  return [
    ...mapProblems(set, section),
    ...remove.flatMap((key, i) => problemAt(`remove[${i}]`, keyProblem(key))),
    ...setAndRemovedProblems(change),
  ];
}

/** The change as part of a merge patch. It never sends `null` for the whole map, which would wipe it. */
export function keyEdits({ set, remove = [] }: KeyChange): Record<string, string | null> {
  return { ...set, ...Object.fromEntries(remove.map((key) => [key, null])) };
}

export function changesKeys(current: Labels | undefined, change: KeyChange): boolean {
  return Object.entries(keyEdits(change)).some(
    ([key, value]) => (labelValue(current, key) ?? null) !== value,
  );
}

/** The keys to which the change would give another value. */
export function overwrittenKeys(
  section: Section,
  current: Labels | undefined,
  { set = {} }: KeyChange,
): string[] {
  return Object.entries(set)
    .filter(([key, value]) => (labelValue(current, key) ?? value) !== value)
    .map(([key]) => key)
    .filter((key) => section === "labels" || key !== changeCause);
}
