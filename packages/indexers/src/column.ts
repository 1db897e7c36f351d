import type { KubeObject } from "@kubeloom/api";
import { type Keys, Postings, type Slot } from "./postings.ts";
import type { Table } from "./table.ts";

function sameKeys(a: Keys, b: Keys): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  return a.length === b.length && a.every((key, i) => key === b[i]);
}

/** One index's contents: from slots to keys and back. */
export class Column {
  readonly #table: Table<KubeObject>;
  /** Kept, so that unfiling an object depends neither on an index function nor on the object. */
  readonly #keys: Keys[] = [];
  readonly #everywhere = new Postings();
  /** Built by the first lookup in a namespace. */
  #byNamespace: Map<string, Postings> | undefined;

  constructor(table: Table<KubeObject>) {
    this.#table = table;
  }

  /** Files a slot under these keys alone, which must not repeat. */
  file(slot: Slot, namespace: string | undefined, keys: Keys): void {
    const old = this.#keys[slot];
    if (sameKeys(old, keys)) return;
    this.#keys[slot] = keys;
    this.#everywhere.move(slot, old, keys);
    if (!this.#byNamespace || !namespace) return;
    const postings = this.#postingsIn(this.#byNamespace, namespace);
    postings.move(slot, old, keys);
    if (postings.size === 0) this.#byNamespace.delete(namespace);
  }

  /** Whether a slot is under one of `wanted`, or under any key if that is absent. `set` holds the same keys. */
  hasAny(slot: Slot, wanted: readonly string[] | undefined, set: ReadonlySet<string> | undefined): boolean {
    const keys = this.#keys[slot];
    if (keys === undefined || !wanted) return keys !== undefined;
    if (typeof keys === "object")
      return set ? keys.some((key) => set.has(key)) : wanted.some((key) => this.#everywhere.has(slot, key));
    if (set) return set.has(keys);
    for (let i = 0; i < wanted.length; i++) if (wanted[i] === keys) return true;
    return false;
  }

  /** The postings of one namespace, or of all. */
  postings(namespace: string | undefined): Postings | undefined {
    if (!namespace) return this.#everywhere;
    if (!this.#byNamespace) {
      const built = (this.#byNamespace = new Map<string, Postings>());
      this.#keys.forEach((keys, slot) => {
        const own = keys !== undefined && this.#table.at(slot).metadata.namespace;
        if (own) this.#postingsIn(built, own).move(slot, undefined, keys);
      });
    }
    return this.#byNamespace.get(namespace);
  }

  #postingsIn(byNamespace: Map<string, Postings>, namespace: string): Postings {
    let postings = byNamespace.get(namespace);
    if (!postings) byNamespace.set(namespace, (postings = new Postings()));
    return postings;
  }
}
