import {
  type KubeObject,
  labelMatcher,
  labelValue,
  parseSelector,
  type Ref,
  type Requirement,
  type Resource,
  type Selector,
} from "@kubeloom/api";
import type { Index, Indexes, IndexKeys } from "./index-function.ts";
import { type Bucket, bucketSize, keyList, type Keys, Postings } from "./postings.ts";

export interface LookupOptions {
  /** Default: all namespaces. A cluster-scoped object is in none. */
  readonly namespace?: string;
}

export interface Query extends LookupOptions {
  readonly labels?: Selector;
}

/** Synchronous reads. Each result is a new array, in no particular order, of the stored objects themselves. */
export interface StoreReader<T extends KubeObject, Name extends string = never> {
  readonly size: number;
  get(ref: Ref<T>): T | undefined;
  list(query?: Query): T[];
  /** The objects that an index files under `key`. No object is under `undefined`. */
  readonly by: (index: Name, key: string | undefined, options?: LookupOptions) => T[];
}

export interface Store<T extends KubeObject, Name extends string = never> extends StoreReader<T, Name> {
  /** Adds or replaces an object, and returns the one it replaces. */
  set(object: T): T | undefined;
  /** Removes an object and returns it. */
  delete(ref: Ref<T>): T | undefined;
  /**
   * Adds indexes, which cover the objects already stored. Adding the same function again does nothing;
   * another function under a name that is taken is an error.
   */
  addIndexes<More extends string>(indexes: Indexes<T, More>): Store<T, Name | More>;
}

export interface StoreOptions<T, Name extends string> {
  readonly indexes?: Indexes<T, Name>;
}

interface Entry<T> {
  object: T;
  /** Its keys in each column. Kept, so that removing it never depends on an index function again. */
  keys: Keys[];
}

interface Column<T> {
  readonly position: number;
  readonly keysOf: (object: T) => IndexKeys;
  readonly postings: Postings<Entry<T>>;
}

interface NamedIndex<T> {
  readonly index: Index<T>;
  readonly everywhere: Column<T>;
  /** The same keys, each behind its namespace. Built by the first lookup that needs it. */
  byNamespace?: Column<T>;
}

function compact(keys: IndexKeys): Keys {
  if (typeof keys !== "object") return keys;
  const present = keys?.filter((key) => typeof key === "string") ?? [];
  return present.length > 1 ? present : present[0];
}

class IndexedStore<T extends KubeObject> implements Store<T, string> {
  readonly #kind: string;
  readonly #namespaces = new Map<string, Map<string, Entry<T>>>();
  readonly #columns: Column<T>[] = [];
  readonly #indexes = new Map<string, NamedIndex<T>>();
  /** One column for each label key that a query has used. */
  readonly #labels = new Map<string, Column<T>>();
  #size = 0;

  constructor(kind: string) {
    this.#kind = kind;
  }

  get size(): number {
    return this.#size;
  }

  get({ namespace, name }: Ref): T | undefined {
    return this.#namespaces.get(namespace ?? "")?.get(name)?.object;
  }

  set(object: T): T | undefined {
    // First, so that an index function that throws leaves the store as it was.
    const keys = this.#columns.map((column) => compact(column.keysOf(object)));
    const { namespace = "", name } = object.metadata;
    let names = this.#namespaces.get(namespace);
    if (!names) this.#namespaces.set(namespace, (names = new Map<string, Entry<T>>()));
    let entry = names.get(name);
    const previous = entry?.object;
    if (entry) entry.object = object;
    else {
      names.set(name, (entry = { object, keys: [] }));
      this.#size++;
    }
    this.#refile(entry, keys);
    return previous;
  }

  delete({ namespace = "", name }: Ref): T | undefined {
    const names = this.#namespaces.get(namespace);
    const entry = names?.get(name);
    if (!names || !entry) return undefined;
    names.delete(name);
    if (names.size === 0) this.#namespaces.delete(namespace);
    this.#size--;
    this.#refile(entry, []);
    return entry.object;
  }

  addIndexes(indexes: Indexes<T>): this {
    for (const [name, index] of Object.entries(indexes)) {
      const existing = this.#indexes.get(name);
      if (!existing) this.#indexes.set(name, { index, everywhere: this.#addColumn(index) });
      else if (existing.index !== index) {
        throw new Error(
          `${this.#kind} already has a different index named "${name}": share one, or rename one`,
        );
      }
    }
    return this;
  }

  readonly by = (name: string, value: string | undefined, options?: LookupOptions): T[] => {
    const named = this.#indexes.get(name);
    if (!named) throw new Error(`${this.#kind} has no index named "${name}": add it under \`indexes\``);
    const { index } = named;
    const key = value !== undefined && index.toKey ? index.toKey(value) : value;
    if (key === undefined) return [];
    const namespace = options?.namespace;
    let bucket;
    if (namespace === undefined) bucket = named.everywhere.postings.get(key);
    else {
      // No namespace contains "/", so these keys cannot collide.
      named.byNamespace ??= this.#addColumn((object) =>
        keyList(compact(index(object))).map((own) => `${object.metadata.namespace ?? ""}/${own}`),
      );
      bucket = named.byNamespace.postings.get(`${namespace}/${key}`);
    }
    const objects = [];
    if (bucket) for (const entry of bucket) objects.push(entry.object);
    return objects;
  };

  list({ namespace, labels = [] }: Query = {}): T[] {
    const requirements = parseSelector(labels);
    const inScope =
      namespace === undefined ? [...this.#namespaces.values()] : [this.#namespaces.get(namespace)];
    let candidates: Iterable<Entry<T>>[] = inScope.map((names) => names?.values() ?? []);
    let fewest = namespace === undefined ? this.#size : (inScope[0]?.size ?? 0);
    for (const requirement of requirements) {
      const buckets = this.#bucketsFor(requirement);
      const count = buckets?.reduce((sum, bucket) => sum + bucketSize(bucket), 0) ?? Infinity;
      if (buckets && count < fewest) [candidates, fewest] = [buckets, count];
    }

    const matches = labelMatcher(requirements);
    const objects = [];
    for (const entries of candidates) {
      for (const { object } of entries) {
        const { metadata } = object;
        if (namespace !== undefined && (metadata.namespace ?? "") !== namespace) continue;
        if (matches(metadata.labels)) objects.push(object);
      }
    }
    return objects;
  }

  /** The buckets that hold every match of a term, if it is one that the label index can serve. */
  #bucketsFor({ key, operator, values }: Requirement): Bucket<Entry<T>>[] | undefined {
    if (operator !== "=" && operator !== "==" && operator !== "in") return undefined;
    let column = this.#labels.get(key);
    if (!column)
      this.#labels.set(key, (column = this.#addColumn(({ metadata }) => labelValue(metadata.labels, key))));
    const { postings } = column;
    return values.map((value) => postings.get(value)).filter((bucket) => bucket !== undefined);
  }

  #addColumn(keysOf: Column<T>["keysOf"]): Column<T> {
    const column = { position: this.#columns.length, keysOf, postings: new Postings<Entry<T>>() };
    for (const names of this.#namespaces.values()) {
      for (const entry of names.values()) {
        const keys = compact(keysOf(entry.object));
        entry.keys[column.position] = keys;
        column.postings.move(entry, undefined, keys);
      }
    }
    this.#columns.push(column);
    return column;
  }

  #refile(entry: Entry<T>, keys: Keys[]): void {
    for (const { position, postings } of this.#columns)
      postings.move(entry, entry.keys[position], keys[position]);
    entry.keys = keys;
  }
}

/** An empty store for one kind. It holds objects as they are given: it neither copies nor freezes them. */
export function createStore<T extends KubeObject, Name extends string = never>(
  resource: Resource<T>,
  { indexes }: StoreOptions<NoInfer<T>, Name> = {},
): Store<T, Name> {
  return new IndexedStore<T>(resource.kind).addIndexes(indexes ?? {});
}
