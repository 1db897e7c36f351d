import type { KubeObject, Ref } from "@kubeloom/api";
import type { Slot } from "./postings.ts";

/** The objects themselves, each in a numbered slot. A cluster-scoped one is in the namespace `""`. */
export class Table<T extends KubeObject> {
  readonly #objects: (T | undefined)[] = [];
  readonly #namespaces = new Map<string, Map<string, Slot>>();
  readonly #vacant: Slot[] = [];

  get size(): number {
    return this.#objects.length - this.#vacant.length;
  }

  /** The slots by namespace and name. */
  get namespaces(): ReadonlyMap<string, ReadonlyMap<string, Slot>> {
    return this.#namespaces;
  }

  /** How many objects are in one namespace, or in all. */
  sizeOf(namespace: string | undefined): number {
    return namespace ? (this.#namespaces.get(namespace)?.size ?? 0) : this.size;
  }

  /** The object in a slot that is in use. */
  at(slot: Slot): T {
    // Only vacant slots hold undefined, and nothing refers to those.
    return this.#objects[slot] as T;
  }

  find({ namespace, name }: Ref): Slot | undefined {
    return this.#namespaces.get(namespace ?? "")?.get(name);
  }

  add(object: T): Slot {
    const { namespace, name } = object.metadata;
    const slot = this.#vacant.pop() ?? this.#objects.length;
    const names = this.#namespaces.get(namespace ?? "");
    if (names) names.set(name, slot);
    else this.#namespaces.set(namespace ?? "", new Map([[name, slot]]));
    this.#objects[slot] = object;
    return slot;
  }

  replace(slot: Slot, object: T): void {
    this.#objects[slot] = object;
  }

  remove(slot: Slot, { namespace, name }: Ref): void {
    const names = this.#namespaces.get(namespace ?? "");
    names?.delete(name);
    if (names?.size === 0) this.#namespaces.delete(namespace ?? "");
    this.#objects[slot] = undefined;
    this.#vacant.push(slot);
  }

  /** Writes the slots in use to the start of `target`, and counts them. A broad query is much slower through `forEach`. */
  copySlots(target: Int32Array): number {
    let count = 0;
    for (let slot = 0; slot < this.#objects.length; slot++)
      if (this.#objects[slot] !== undefined) target[count++] = slot;
    return count;
  }

  forEach(visit: (slot: Slot, object: T) => void): void {
    for (let slot = 0; slot < this.#objects.length; slot++) {
      const object = this.#objects[slot];
      if (object) visit(slot, object);
    }
  }
}
