import { isValidationError, type Quantity, quantityToNanos } from "@kubeloom/api";
import { type Cluster, type ClusterGroup, memberOf } from "./cluster.ts";
import { perObject } from "./lazy.ts";
import type { Scorer } from "./rank.ts";

export const maxScore = 100;

export interface WeightOptions {
  /** Negative to prefer the opposite. Default: 1. */
  readonly weight?: number;
}

/** Cuts toward zero, as Go's conversion to an integer does, and never gives `-0`. */
export const truncate = (value: number): number => Math.trunc(value) + 0;

/** 100 for the clusters that were selected before, 0 for the others. */
export function steady(previous: ClusterGroup, { weight }: WeightOptions = {}): Scorer {
  const isHeld = memberOf(previous);
  return {
    name: "Steady",
    weight,
    score: (clusters) => clusters.map((each) => (isHeld(each) ? maxScore : 0)),
  };
}

/** One cluster's unreadable report must not stop every placement: it counts as a missing one. */
export function readNanos(quantity: Quantity | undefined): bigint | undefined {
  try {
    return quantity === undefined ? undefined : quantityToNanos(quantity);
  } catch (error) {
    if (isValidationError(error)) return undefined;
    throw error;
  }
}

/** NaN for a cluster that does not report the resource in both allocatable and capacity. */
function amountReader(resource: string): (cluster: Cluster) => number {
  return perObject(({ allocatable, capacity }: Cluster) => {
    const nanos = capacity?.[resource] === undefined ? undefined : readNanos(allocatable?.[resource]);
    const amount = nanos === undefined ? NaN : Number(`${nanos}e-9`);
    return Number.isFinite(amount) ? amount : NaN;
  });
}

const amountReaders = new Map<string, (cluster: Cluster) => number>();

/**
 * From -100 for the least allocatable amount of a resource to 100 for the most. A cluster gets no
 * score unless it reports the resource in both allocatable and capacity.
 */
export function mostAllocatable(resource: string, { weight }: WeightOptions = {}): Scorer {
  const amountOf = amountReaders.get(resource) ?? amountReader(resource);
  amountReaders.set(resource, amountOf);
  return {
    name: `allocatable/${resource}`,
    weight,
    score(clusters) {
      const amounts = clusters.map((cluster) => amountOf(cluster));
      let [least, most] = [Infinity, -Infinity];
      for (const amount of amounts) {
        if (amount < least) least = amount;
        if (amount > most) most = amount;
      }
      return amounts.map((amount) => {
        if (Number.isNaN(amount)) return undefined;
        return most === least ? maxScore : truncate(((amount - least) / (most - least) - 0.5) * 2 * maxScore);
      });
    },
  };
}
