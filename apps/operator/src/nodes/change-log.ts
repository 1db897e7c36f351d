const capacity = 20_000;

/** The names of the nodes that have changed, so that a policy need look only at those since its last run. */
export class ChangeLog {
  #names: string[] = [];
  #dropped = 0;

  get position(): number {
    return this.#dropped + this.#names.length;
  }

  add(name: string): void {
    if (this.#names.length === capacity) {
      this.#names = this.#names.slice(capacity / 2);
      this.#dropped += capacity / 2;
    }
    this.#names.push(name);
  }

  /** What was added since the log was at `position`, or `undefined` if that is too long ago to tell. */
  since(position: number): string[] | undefined {
    return position < this.#dropped ? undefined : this.#names.slice(position - this.#dropped);
  }
}
