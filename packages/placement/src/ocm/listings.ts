import { keyOf, labelValue, type Ref } from "@kubeloom/api";
import type { PlacementDecision } from "@kubeloom/api/ocm";
import { placementLabel } from "./keys.ts";

/** The decisions of one Placement, or one decision object that belongs to none. */
interface Holder {
  readonly key: string;
  readonly objects: Map<string, PlacementDecision>;
  /** Counted in place of the objects while they are being rewritten. */
  intended?: readonly string[];
  /** How often it lists each cluster, as last added to the totals. */
  counted: ReadonlyMap<string, number>;
}

function holderKey({ metadata }: PlacementDecision): string {
  const placement = labelValue(metadata.labels, placementLabel);
  return placement === undefined ? `#${keyOf(metadata)}` : keyOf({ ...metadata, name: placement });
}

/** Which clusters the PlacementDecisions list, kept as counts so that no pass has to read them all. */
export class Listings {
  readonly #holders = new Map<string, Holder>();
  readonly #holderOfObject = new Map<string, Holder>();
  readonly #totals = new Map<string, number>();
  /** How many clusters have each total. */
  readonly #histogram: number[] = [];
  readonly #changed = new Set<Holder>();

  set(decision: PlacementDecision): void {
    this.delete(decision.metadata);
    const holder = this.#change(holderKey(decision));
    holder.objects.set(decision.metadata.name, decision);
    this.#holderOfObject.set(keyOf(decision.metadata), holder);
  }

  delete(ref: Ref): void {
    const holder = this.#holderOfObject.get(keyOf(ref));
    if (!holder) return;
    this.#holderOfObject.delete(keyOf(ref));
    holder.objects.delete(ref.name);
    this.#changed.add(holder);
  }

  /** Lets other placements see a result before it is stored. `undefined` goes back to what is stored. */
  intend(placement: Ref, clusters: readonly string[] | undefined): void {
    this.#change(keyOf(placement)).intended = clusters;
  }

  objectsOf(placement: Ref): PlacementDecision[] {
    return [...(this.#holders.get(keyOf(placement))?.objects.values() ?? [])];
  }

  /** How often the placement's own decisions list each cluster. The map never changes afterwards. */
  heldBy(placement: Ref): ReadonlyMap<string, number> {
    this.#recount();
    return this.#holders.get(keyOf(placement))?.counted ?? new Map();
  }

  /** How often all decisions list each cluster. */
  totals(): ReadonlyMap<string, number> {
    this.#recount();
    return this.#totals;
  }

  /** How often the most listed cluster is listed, leaving out one placement's own decisions. */
  mostExcept(placement: Ref): number {
    const own = this.heldBy(placement);
    const highest = this.#histogram.findLastIndex((clusters) => clusters > 0);
    if ((this.#histogram[highest] ?? 0) > own.size) return highest;
    const histogram = this.#histogram.slice();
    own.forEach((count, name) => {
      const total = this.#totals.get(name) ?? 0;
      move(histogram, total, total - count);
    });
    return Math.max(
      0,
      histogram.findLastIndex((clusters) => clusters > 0),
    );
  }

  #addToTotal(name: string, amount: number): void {
    const total = add(this.#totals, name, amount);
    move(this.#histogram, total - amount, total);
  }

  #change(key: string): Holder {
    let holder = this.#holders.get(key);
    if (!holder) this.#holders.set(key, (holder = { key, objects: new Map(), counted: new Map() }));
    this.#changed.add(holder);
    return holder;
  }

  #recount(): void {
    for (const holder of this.#changed) {
      const counted = new Map<string, number>();
      const names = holder.intended ?? [...holder.objects.values()].flatMap(clustersIn);
      for (const name of names) add(counted, name, 1);
      for (const [name, count] of counted) this.#addToTotal(name, count);
      for (const [name, count] of holder.counted) this.#addToTotal(name, -count);
      holder.counted = counted;
      if (holder.objects.size === 0 && !holder.intended) this.#holders.delete(holder.key);
    }
    this.#changed.clear();
  }
}

function clustersIn(decision: PlacementDecision | undefined): string[] {
  return decision?.status?.decisions?.map(({ clusterName }) => clusterName) ?? [];
}

function add(counts: Map<string, number>, name: string, amount: number): number {
  const count = (counts.get(name) ?? 0) + amount;
  if (count === 0) counts.delete(name);
  else counts.set(name, count);
  return count;
}

function move(histogram: number[], from: number, to: number): void {
  if (from > 0) histogram[from] = (histogram[from] ?? 0) - 1;
  if (to > 0) histogram[to] = (histogram[to] ?? 0) + 1;
}
