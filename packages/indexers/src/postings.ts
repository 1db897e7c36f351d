/** An item's keys in their smallest form: most items have one. */
export type Keys = string | undefined | readonly string[];

/** The items under one key. */
export type Bucket<Item> = ReadonlySet<Item> | readonly [Item];

export function bucketSize(bucket: Bucket<unknown>): number {
  return "size" in bucket ? bucket.size : 1;
}

export function keyList(keys: Keys): readonly string[] {
  return typeof keys === "string" ? [keys] : (keys ?? []);
}

function sameKeys(a: Keys, b: Keys): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  return a.length === b.length && a.every((key, i) => key === b[i]);
}

/** A map from keys to sets of items. */
export class Postings<Item extends object> {
  // A lone item is stored bare: many indexes are unique, and a Set costs some 200 bytes.
  readonly #buckets = new Map<string, Item | Set<Item>>();

  get(key: string): Bucket<Item> | undefined {
    const bucket = this.#buckets.get(key);
    return bucket === undefined || bucket instanceof Set ? bucket : [bucket];
  }

  keys(): IterableIterator<string> {
    return this.#buckets.keys();
  }

  /** Takes an item from under its old keys and puts it under its new ones. */
  move(item: Item, from: Keys, to: Keys): void {
    if (sameKeys(from, to)) return;
    for (const key of keyList(from)) {
      const bucket = this.#buckets.get(key);
      const emptied = bucket instanceof Set ? bucket.delete(item) && bucket.size === 0 : bucket === item;
      if (emptied) this.#buckets.delete(key);
    }
    for (const key of keyList(to)) {
      const bucket = this.#buckets.get(key);
      if (bucket instanceof Set) bucket.add(item);
      else this.#buckets.set(key, bucket === undefined || bucket === item ? item : new Set([bucket, item]));
    }
  }
}
