import { isRecord } from "@kubeloom/api";

type Item<T> = T extends readonly (infer Each)[] ? NonNullable<Each> : NonNullable<T>;

/**
 * `Path` if it leads from `T`, through objects and lists, to a `Leaf`; otherwise `never`.
 * A path that fits one version of a kind will do.
 */
export type FieldPath<T, Path extends string, Leaf> = T extends object
  ? Path extends `${infer Head}.${infer Tail}`
    ? Head extends keyof T
      ? `${Head}.${FieldPath<Item<T[Head]>, Tail, Leaf>}`
      : never
    : Path extends keyof T
      ? Item<T[Path]> extends Leaf
        ? Path
        : never
      : never
  : never;

/** A function that gives every value at a dotted path. Lists along the way are entered. */
export function valuesAt(path: string): (object: unknown) => unknown[] {
  const steps = path.split(".");
  function collect(value: unknown, depth: number, found: unknown[]): unknown[] {
    const step = steps[depth];
    if (Array.isArray(value)) for (const item of value) collect(item, depth, found);
    else if (step === undefined) {
      if (value != null) found.push(value);
    } else if (isRecord(value) && Object.hasOwn(value, step)) collect(value[step], depth + 1, found);
    return found;
  }
  return (object) => collect(object, 0, []);
}
