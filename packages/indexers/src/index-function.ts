import { isKind, type KubeObject, type Resource } from "@kubeloom/api";
import type { Keys } from "./postings.ts";

/** No key, one key or several. Repeats and `undefined` entries are dropped; `""` is an ordinary key. */
export type IndexKeys = string | undefined | readonly (string | undefined)[];

/** A plain function from an object to the keys under which it can be looked up. */
export interface Index<T> {
  (object: T): IndexKeys;
  /** Turns a looked-up value into its key, for an index that does the same to the values it stores. */
  readonly toKey?: (value: string) => string | undefined;
  /** Set by builders. Two indexes with the same definition give the same keys, so a store needs only one. */
  readonly definition?: string;
}

/** Indexes by name. */
export type Indexes<T, Name extends string = string> = Readonly<Record<Name, Index<T>>>;

/** An index tied to a kind: it does not compile for another one, and gives no keys if it meets one. */
export function defineIndex<T extends KubeObject>(resource: Resource<T>, keys: Index<NoInfer<T>>): Index<T> {
  const definition = keys.definition && `${resource.kind}.${resource.group} ${keys.definition}`;
  return Object.assign((object: T) => (isKind(resource, object) ? keys(object) : undefined), {
    toKey: keys.toKey,
    definition,
  });
}

/** Marks an index as fully described by its builder's name and arguments, which must be JSON. */
export function built<T>(definition: readonly unknown[], keys: (object: T) => IndexKeys): Index<T> {
  return Object.assign(keys, { definition: JSON.stringify(definition) });
}

export function isSameIndex<T>(a: Index<T>, b: Index<T>): boolean {
  return a === b || (a.definition !== undefined && a.definition === b.definition);
}

/** What an index function returned, checked and without repeats. JSON's `null` counts as no key. */
export function toKeys(returned: unknown): Keys {
  if (!Array.isArray(returned)) return toKey(returned);
  if (returned.length <= 1) return toKey(returned[0]);
  const keys = [...new Set(returned.map(toKey))].filter((key) => key !== undefined);
  return keys.length > 1 ? keys : keys[0];
}

function toKey(value: unknown): string | undefined {
  if (typeof value === "string" || value == null) return value ?? undefined;
  throw new TypeError(`a key must be a string, but it gave one of type ${typeof value}`);
}
