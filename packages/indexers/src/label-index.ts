import { type KubeObject, labelValue } from "@kubeloom/api";
import { Column } from "./column.ts";
import type { Slot } from "./postings.ts";
import type { Table } from "./table.ts";

/** Bounds the memory that queries can claim, and the work that they add to each write. */
const mostColumns = 64;

interface LabelColumn {
  readonly key: string;
  readonly column: Column;
  lastUsed: number;
}

/** Indexes the values of those label keys that recent queries have used. */
export class LabelIndex {
  readonly #table: Table<KubeObject>;
  readonly #columns = new Map<string, LabelColumn>();
  /**
   * Which objects have which label key. Built once queries have used more keys than there are columns,
   * so that from then on a new key costs only as much as there are objects with it.
   */
  #holders: Column | undefined;
  #clock = 0;

  constructor(table: Table<KubeObject>) {
    this.#table = table;
  }

  /** Follows a write. A removed object has no `labels`. */
  file(slot: Slot, namespace: string | undefined, labels: KubeObject["metadata"]["labels"]): void {
    if (this.#columns.size === 0) return;
    for (const { key, column } of this.#columns.values())
      column.file(slot, namespace, labelValue(labels, key));
    this.#holders?.file(slot, namespace, Object.keys(labels ?? {}));
  }

  /** The column of a label key, good until the next write. It may be absent if no object has the key. */
  column(key: string): Column | undefined {
    const known = this.#columns.get(key);
    if (known) {
      known.lastUsed = ++this.#clock;
      return known.column;
    }

    const column = new Column(this.#table);
    const file = (slot: Slot, { metadata }: KubeObject) =>
      column.file(slot, metadata.namespace, labelValue(metadata.labels, key));
    if (this.#columns.size < mostColumns) this.#table.forEach(file);
    else {
      const slots = this.#holdersOf(key);
      if (slots === undefined) return undefined;
      for (const slot of typeof slots === "number" ? [slots] : slots) file(slot, this.#table.at(slot));
      const stalest = [...this.#columns.values()].reduce((a, b) => (a.lastUsed < b.lastUsed ? a : b));
      this.#columns.delete(stalest.key);
    }
    this.#columns.set(key, { key, column, lastUsed: ++this.#clock });
    return column;
  }

  #holdersOf(key: string) {
    if (!this.#holders) {
      const holders = (this.#holders = new Column(this.#table));
      this.#table.forEach((slot, { metadata }) =>
        holders.file(slot, metadata.namespace, Object.keys(metadata.labels ?? {})),
      );
    }
    return this.#holders.postings(undefined)?.buckets.get(key);
  }
}
