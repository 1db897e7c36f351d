import { isKind, type KubeObject, type Resource } from "@kubeloom/api";

/** No key, one key or several. Repeats and `undefined` entries are dropped; `""` is an ordinary key. */
export type IndexKeys = string | undefined | readonly (string | undefined)[];

/** A plain function from an object to the keys under which it can be looked up. */
export interface Index<T> {
  (object: T): IndexKeys;
  /** Turns a looked-up value into its key, for an index that does the same to the values it stores. */
  readonly toKey?: (value: string) => string | undefined;
}

/** Indexes by name. */
export type Indexes<T, Name extends string = string> = Readonly<Record<Name, Index<T>>>;

/** An index tied to a kind: it does not compile for another one, and gives no keys if it meets one. */
export function defineIndex<T extends KubeObject>(
  resource: Resource<T>,
  keys: (object: T) => IndexKeys,
  options: Pick<Index<T>, "toKey"> = {},
): Index<T> {
  return Object.assign((object: T) => (isKind(resource, object) ? keys(object) : undefined), options);
}
