/** A binary heap that gives out the item of the lowest `rank` first. */
export class Heap<T extends { readonly rank: number }> {
  readonly #items: T[] = [];

  get size(): number {
    return this.#items.length;
  }

  push(item: T): void {
    const items = this.#items;
    let at = items.length;
    for (;;) {
      const parent = at > 0 ? items[(at - 1) >> 1] : undefined;
      if (!parent || parent.rank <= item.rank) break;
      items[at] = parent;
      at = (at - 1) >> 1;
    }
    items[at] = item;
  }

  pop(): T | undefined {
    const items = this.#items;
    const first = items[0];
    const last = items.pop();
    if (!last || items.length === 0) return first;
    let at = 0;
    for (;;) {
      let next = 2 * at + 1;
      if ((items[next + 1]?.rank ?? Infinity) < (items[next]?.rank ?? Infinity)) next++;
      const child = items[next];
      if (!child || last.rank <= child.rank) break;
      items[at] = child;
      at = next;
    }
    items[at] = last;
    return first;
  }
}
