import type { KubeObject, Ref, Selector } from "@kubeloom/api";
import type { IndexError } from "./errors.ts";
import type { Indexes, IndexKeys } from "./index-function.ts";

export interface LookupOptions {
  /** Absent or empty: all namespaces. A cluster-scoped object is in none. */
  readonly namespace?: string;
}

// Without it, `where` on a store with no indexes would have the type `{}`, which takes any name.
declare const noIndex: unique symbol;

/** An object must pass every part. */
export interface Query<Name extends string = never> extends LookupOptions {
  readonly labels?: Selector;
  /** By index, the key to be under, or a list of which one will do. No object is under `undefined`. */
  readonly where?: { readonly [Key in Name | typeof noIndex]?: IndexKeys };
}

/** Synchronous reads. Each result is a new array, in no particular order, of the stored objects themselves. */
export interface StoreReader<T extends KubeObject, Name extends string = never> {
  readonly size: number;
  get(ref: Ref<T>): T | undefined;
  readonly list: (query?: Query<Name>) => T[];
  /** The objects that an index files under `key`. No object is under `undefined`. */
  readonly by: (index: Name, key: string | undefined, options?: LookupOptions) => T[];
  /** How many objects `list` would give. */
  readonly count: (query?: Query<Name>) => number;
  /** The keys of an index that have objects under them. */
  readonly keys: (index: Name, options?: LookupOptions) => string[];
  /** The same keys, each with its number of objects. */
  readonly countBy: (index: Name, options?: LookupOptions) => Map<string, number>;
}

export interface Store<T extends KubeObject, Name extends string = never> extends StoreReader<T, Name> {
  /** Adds or replaces an object, and returns the one it replaces. */
  set(object: T): T | undefined;
  /** Removes an object and returns it. */
  delete(ref: Ref<T>): T | undefined;
  /**
   * Adds indexes, which cover the objects already stored. Adding the same index again does nothing;
   * another one under a name that is taken is an error, and then none is added.
   */
  addIndexes<More extends string>(indexes: Indexes<T, More>): Store<T, Name | More>;
}

export interface StoreOptions<T, Name extends string> {
  readonly indexes?: Indexes<T, Name>;
  /** Hears of each index function that throws, once the write is complete. Default: `process.emitWarning`. */
  readonly onError?: (error: IndexError) => void;
}
