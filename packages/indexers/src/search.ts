import type { KubeObject, Labels } from "@kubeloom/api";
import type { Column } from "./column.ts";
import { type Bucket, bucketSize, type Slot } from "./postings.ts";
import type { Table } from "./table.ts";

/** Holds for the objects that a column files under one of `keys`, or under any key if those are absent. */
export interface Term {
  readonly column: Column;
  readonly keys: readonly string[] | undefined;
  /** Whether an object may be under several of the keys. */
  readonly overlaps: boolean;
}

/** A query, with its indexes found. An object must pass every part. */
export interface Search {
  readonly namespace: string | undefined;
  readonly terms: readonly Term[];
  /** Terms that must not hold. */
  readonly excluded: readonly Term[];
  readonly rest: ((labels: Labels | undefined) => boolean) | undefined;
}

function sizeOf({ column, keys }: Term, namespace: string | undefined): number {
  const postings = column.postings(namespace);
  if (!postings || !keys) return postings?.size ?? 0;
  let size = 0;
  for (const key of keys) size += bucketSize(postings.buckets.get(key));
  return size;
}

function bucketsOf(
  { column, keys, overlaps }: Term,
  namespace: string | undefined,
): Iterable<Bucket | undefined> {
  const buckets = column.postings(namespace)?.buckets;
  if (!buckets || !keys) return buckets?.values() ?? [];
  const found = keys.map((key) => buckets.get(key));
  if (!overlaps) return found;
  return [new Set(found.flatMap((bucket) => (typeof bucket === "object" ? [...bucket] : (bucket ?? []))))];
}

/** Beyond this many keys, a set finds one sooner than comparing each does. */
const mostCompared = 4;

/** Shared by all searches, none of which can begin inside another. Growing a new list each time cost the most. */
let slots = new Int32Array(1024);

/** Puts the matching slots at the start of `slots`, and counts them. It walks the smallest term and tests the rest. */
function findSlots(table: Table<KubeObject>, { namespace, terms, excluded, rest }: Search): number {
  let smallest: Term | undefined;
  let fewest = terms.length > 0 ? Infinity : table.sizeOf(namespace);
  for (const term of terms) {
    const size = sizeOf(term, namespace);
    if (size < fewest) [smallest, fewest] = [term, size];
  }
  if (slots.length < fewest) slots = new Int32Array(2 * fewest);

  let count = 0;
  if (smallest) for (const bucket of bucketsOf(smallest, namespace)) count = append(count, bucket);
  else if (namespace) table.namespaces.get(namespace)?.forEach((slot) => (slots[count++] = slot));
  else count = table.copySlots(slots);

  for (const term of terms) {
    if (term === smallest) continue;
    const holdsForAll = !term.overlaps && sizeOf(term, namespace) === table.sizeOf(namespace);
    if (!holdsForAll) count = retainBy(count, term, true);
  }
  for (const term of excluded) if (sizeOf(term, namespace) > 0) count = retainBy(count, term, false);
  return rest ? retain(count, (slot) => rest(table.at(slot).metadata.labels)) : count;
}

function append(count: number, bucket: Bucket | undefined): number {
  if (typeof bucket === "number") slots[count++] = bucket;
  else if (bucket) for (const slot of bucket) slots[count++] = slot;
  return count;
}

/** A loop of its own, as going through `retain` makes a broad query up to half as slow again. */
function retainBy(count: number, { column, keys }: Term, holds: boolean): number {
  const set = keys && keys.length > mostCompared ? new Set(keys) : undefined;
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const slot = slots[i] ?? 0;
    if (column.hasAny(slot, keys, set) === holds) slots[kept++] = slot;
  }
  return kept;
}

function retain(count: number, passes: (slot: Slot) => boolean): number {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const slot = slots[i] ?? 0;
    if (passes(slot)) slots[kept++] = slot;
  }
  return kept;
}

export function matchingObjects<T extends KubeObject>(table: Table<T>, search: Search): T[] {
  const count = findSlots(table, search);
  // oxlint-disable-next-line unicorn/no-new-array -- several times faster than growing it, or than Array.from
  const objects = new Array<T>(count);
  for (let i = 0; i < count; i++) objects[i] = table.at(slots[i] ?? 0);
  return objects;
}

/** How many objects match. With at most one term, that is known without visiting them. */
export function matchCount(table: Table<KubeObject>, search: Search): number {
  const { namespace, terms, excluded, rest } = search;
  const [term] = terms;
  if (rest || excluded.length > 0 || terms.length > 1 || term?.overlaps) return findSlots(table, search);
  return term ? sizeOf(term, namespace) : table.sizeOf(namespace);
}
