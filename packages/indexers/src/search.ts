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

function testOf({ column, keys }: Term): (slot: Slot) => boolean {
  const only = keys?.length === 1 ? keys[0] : undefined;
  if (only !== undefined) return (slot) => column.has(slot, only);
  const wanted = keys && new Set(keys);
  return (slot) => column.hasAny(slot, wanted);
}

/** The slots of the matching objects. It walks the smallest term's buckets and tests the other terms. */
export function matchingSlots(table: Table<KubeObject>, { namespace, terms, rest }: Search): Slot[] {
  let smallest: Term | undefined;
  let fewest = Infinity;
  for (const term of terms) {
    const size = sizeOf(term, namespace);
    if (size < fewest) [smallest, fewest] = [term, size];
  }

  const slots: Slot[] = [];
  if (smallest) {
    for (const bucket of bucketsOf(smallest, namespace)) {
      if (typeof bucket === "number") slots.push(bucket);
      else if (bucket) for (const slot of bucket) slots.push(slot);
    }
  } else if (namespace) table.namespaces.get(namespace)?.forEach((slot) => slots.push(slot));
  else table.forEach((slot) => slots.push(slot));

  for (const term of terms) if (term !== smallest) retain(slots, testOf(term));
  if (rest) retain(slots, (slot) => rest(table.at(slot).metadata.labels));
  return slots;
}

function retain(slots: Slot[], passes: (slot: Slot) => boolean): void {
  let kept = 0;
  for (const slot of slots) if (passes(slot)) slots[kept++] = slot;
  if (kept < slots.length) slots.length = kept;
}

/** How many objects match. With at most one term, that is known without visiting them. */
export function matchCount(table: Table<KubeObject>, search: Search): number {
  const { namespace, terms, rest } = search;
  const [term] = terms;
  if (rest || terms.length > 1 || term?.overlaps) return matchingSlots(table, search).length;
  if (term) return sizeOf(term, namespace);
  return namespace ? (table.namespaces.get(namespace)?.size ?? 0) : table.size;
}
