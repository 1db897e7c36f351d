import { jsonEquals } from "@kubeloom/api";
import type { DecisionEntry, WantedDecision } from "./layout.ts";

/**
 * The writes that turn the stored entries of each object into the wanted ones, such that a cluster that
 * stays is listed somewhere after every write. Objects that are not wanted can be deleted afterwards.
 *
 * A cluster leaves an object only once its new object lists it. Shifts in either direction need one
 * write per object. Only where objects exchange clusters is one written twice, first with extra entries.
 */
export function orderWrites(
  stored: ReadonlyMap<string, readonly DecisionEntry[] | undefined>,
  wanted: readonly WantedDecision[],
): WantedDecision[] {
  const current = new Map(stored);
  const homes = new Map(
    wanted.flatMap(({ name, entries }) => entries.map((entry) => [entry.clusterName, name])),
  );
  const arrived = new Set<string>();
  for (const [name, entries = []] of stored) {
    for (const { clusterName } of entries) if (homes.get(clusterName) === name) arrived.add(clusterName);
  }

  const writes: WantedDecision[] = [];
  function sweep(objects: readonly WantedDecision[], { overfill }: { overfill: boolean }): void {
    for (const object of objects) {
      const before = current.get(object.name);
      if (jsonEquals(before, object.entries)) continue;
      const stranded = (before ?? []).filter(
        ({ clusterName }) => homes.has(clusterName) && !arrived.has(clusterName),
      );
      if (stranded.length > 0 && !overfill) continue;
      const entries = [...object.entries, ...stranded];
      writes.push({ ...object, entries });
      current.set(object.name, entries);
      for (const { clusterName } of object.entries) arrived.add(clusterName);
    }
  }
  sweep(wanted, { overfill: false });
  sweep(wanted.toReversed(), { overfill: true });
  sweep(wanted, { overfill: false });
  return writes;
}
