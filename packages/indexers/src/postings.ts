/** An object's place in the store's arrays. A number costs less to keep in many sets than an entry would. */
export type Slot = number;

/** An object's keys in their smallest form: most objects have one. */
export type Keys = string | undefined | readonly string[];

/** The slots under one key. A lone one is kept bare: many indexes are unique, and a Set costs some 200 bytes. */
export type Bucket = Slot | Set<Slot>;

export function bucketSize(bucket: Bucket | undefined): number {
  return typeof bucket === "object" ? bucket.size : Number(bucket !== undefined);
}

/** A map from keys to sets of slots. */
export class Postings {
  readonly #buckets = new Map<string, Bucket>();
  #size = 0;

  get buckets(): ReadonlyMap<string, Bucket> {
    return this.#buckets;
  }

  /** The sum of the buckets' sizes. */
  get size(): number {
    return this.#size;
  }

  has(slot: Slot, key: string): boolean {
    const bucket = this.#buckets.get(key);
    return typeof bucket === "object" ? bucket.has(slot) : bucket === slot;
  }

  /** Takes a slot from under its old keys and puts it under its new ones. */
  move(slot: Slot, from: Keys, to: Keys): void {
    if (typeof from === "string") this.#remove(slot, from);
    else if (from) for (const key of from) this.#remove(slot, key);
    if (typeof to === "string") this.#add(slot, to);
    else if (to) for (const key of to) this.#add(slot, key);
  }

  #add(slot: Slot, key: string): void {
    const bucket = this.#buckets.get(key);
    if (typeof bucket === "object") bucket.add(slot);
    else this.#buckets.set(key, bucket === undefined ? slot : new Set([bucket, slot]));
    this.#size++;
  }

  #remove(slot: Slot, key: string): void {
    const bucket = this.#buckets.get(key);
    if (typeof bucket === "object" && bucket.size > 1) bucket.delete(slot);
    else this.#buckets.delete(key);
    this.#size--;
  }
}
