import type { KubeObject, Ref, Resource } from "@kubeloom/api";
import { Column } from "./column.ts";
import { IndexError, warn } from "./errors.ts";
import { type Index, type Indexes, isSameIndex, toKeys } from "./index-function.ts";
import { LabelIndex } from "./label-index.ts";
import { labelPlan } from "./label-plan.ts";
import { bucketSize, type Keys, type Slot } from "./postings.ts";
import { matchCount, matchingObjects, type Search, type Term } from "./search.ts";
import type { LookupOptions, Query, Store, StoreOptions } from "./store-types.ts";
import { Table } from "./table.ts";

interface NamedIndex<T> {
  readonly name: string;
  readonly index: Index<T>;
  readonly column: Column;
}

function keyFor<T>({ toKey }: Index<T>, value: string | undefined): string | undefined {
  return value != null && toKey ? toKey(value) : value;
}

class IndexedStore<T extends KubeObject> implements Store<T, string> {
  readonly #kind: string;
  readonly #onError: (error: IndexError) => void;
  readonly #table = new Table<T>();
  readonly #labels = new LabelIndex(this.#table);
  readonly #indexes = new Map<string, NamedIndex<T>>();
  /** Held back until the write is complete, since `onError` may read the store, or throw. */
  readonly #failures: IndexError[] = [];

  constructor(kind: string, onError: (error: IndexError) => void) {
    this.#kind = kind;
    this.#onError = onError;
  }

  get size(): number {
    return this.#table.size;
  }

  get(ref: Ref): T | undefined {
    const slot = this.#table.find(ref);
    return slot === undefined ? undefined : this.#table.at(slot);
  }

  set(object: T): T | undefined {
    const { metadata } = object;
    if (!metadata?.name) throw new TypeError(`cannot store a ${this.#kind} that has no metadata.name`);
    let slot = this.#table.find(metadata);
    const previous = slot === undefined ? undefined : this.#table.at(slot);
    if (slot === undefined) slot = this.#table.add(object);
    else this.#table.replace(slot, object);

    this.#labels.file(slot, metadata.namespace, metadata.labels);
    for (const named of this.#indexes.values()) this.#file(named, slot, object);
    this.#reportFailures();
    return previous;
  }

  delete(ref: Ref): T | undefined {
    const slot = this.#table.find(ref);
    if (slot === undefined) return undefined;
    const object = this.#table.at(slot);
    this.#labels.file(slot, ref.namespace, undefined);
    for (const { column } of this.#indexes.values()) column.file(slot, ref.namespace, undefined);
    this.#table.remove(slot, ref);
    return object;
  }

  addIndexes(indexes: Indexes<T>): this {
    const added = Object.entries(indexes).filter(([name, index]) => {
      if (typeof index !== "function") throw new TypeError(`the index "${name}" must be a function`);
      const existing = this.#indexes.get(name);
      if (!existing || isSameIndex(existing.index, index)) return !existing;
      throw new Error(
        `${this.#kind} already has a different index named "${name}": share one, or rename one`,
      );
    });
    for (const [name, index] of added) {
      const named = { name, index, column: new Column(this.#table) };
      this.#table.forEach((slot, object) => this.#file(named, slot, object));
      this.#indexes.set(name, named);
    }
    this.#reportFailures();
    return this;
  }

  readonly by = (name: string, value: string | undefined, options?: LookupOptions): T[] => {
    const { index, column } = this.#named(name);
    const key = keyFor(index, value);
    const bucket = key === undefined ? undefined : column.postings(options?.namespace)?.buckets.get(key);
    if (typeof bucket === "number") return [this.#table.at(bucket)];
    const objects = [];
    if (bucket) for (const slot of bucket) objects.push(this.#table.at(slot));
    return objects;
  };

  readonly list = (query: Query<string> = {}): T[] => {
    const search = this.#searchFor(query);
    return search ? matchingObjects(this.#table, search) : [];
  };

  readonly count = (query: Query<string> = {}): number => {
    const search = this.#searchFor(query);
    return search ? matchCount(this.#table, search) : 0;
  };

  readonly keys = (name: string, options?: LookupOptions): string[] => {
    return [...(this.#named(name).column.postings(options?.namespace)?.buckets.keys() ?? [])];
  };

  readonly countBy = (name: string, options?: LookupOptions): Map<string, number> => {
    const counts = new Map<string, number>();
    const postings = this.#named(name).column.postings(options?.namespace);
    postings?.buckets.forEach((bucket, key) => counts.set(key, bucketSize(bucket)));
    return counts;
  };

  /** Absent if nothing can match. */
  #searchFor({ namespace, labels = "", where }: Query<string>): Search | undefined {
    const terms: Term[] = [];
    for (const [name, values] of where ? Object.entries(where) : []) {
      const { index, column } = this.#named(name);
      const keys = [toKeys([values].flat().map((value) => keyFor(index, value))) ?? []].flat();
      terms.push({ column, keys, overlaps: keys.length > 1 });
    }
    const { present, absent, rest } = labelPlan(labels);
    for (const { key, values } of present) {
      const column = this.#labels.column(key);
      if (!column) return undefined;
      terms.push({ column, keys: values, overlaps: false });
    }
    const excluded: Term[] = [];
    for (const { key, values } of absent) {
      const column = this.#labels.column(key);
      if (column) excluded.push({ column, keys: values, overlaps: false });
    }
    return { namespace, terms, excluded, rest };
  }

  #named(name: string): NamedIndex<T> {
    const named = this.#indexes.get(name);
    if (!named) throw new Error(`${this.#kind} has no index named "${name}": add it under \`indexes\``);
    return named;
  }

  #file({ name, index, column }: NamedIndex<T>, slot: Slot, object: T): void {
    let keys: Keys;
    try {
      keys = toKeys(index(object));
    } catch (cause) {
      this.#failures.push(new IndexError(name, { kind: this.#kind, object: object.metadata, cause }));
    }
    column.file(slot, object.metadata.namespace, keys);
  }

  #reportFailures(): void {
    if (this.#failures.length > 0) for (const failure of this.#failures.splice(0)) this.#onError(failure);
  }
}

/** An empty store for one kind. It holds objects as they are given: it neither copies nor freezes them. */
export function createStore<T extends KubeObject, Name extends string = never>(
  resource: Resource<T>,
  { indexes, onError = warn }: StoreOptions<NoInfer<T>, Name> = {},
): Store<T, NoInfer<Name>> {
  return new IndexedStore<T>(resource.kind, onError).addIndexes(indexes ?? {});
}
