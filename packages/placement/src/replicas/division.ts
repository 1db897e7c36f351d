import type { Labels, Selector } from "@kubeloom/api";

export const strategies = ["Duplicated", "StaticWeight", "DynamicWeight", "Aggregated"] as const;
export type Strategy = (typeof strategies)[number];

/** Two clusters are the same if all three parts agree. */
export interface ClusterName {
  readonly name: string;
  readonly namespace?: string;
  readonly registry?: string;
}

export interface ReplicaCluster extends ClusterName {
  /** What `weights` rules match on. */
  readonly labels?: Labels;
  /** Its share under `StaticWeight`. Wins over `weights` rules. */
  readonly weight?: number;
  /**
   * How many replicas fit in addition to those that `previous` gives it. No strategy exceeds it.
   * `DynamicWeight` and `Aggregated` need it; for the others, absent means no limit.
   */
  readonly free?: number;
  readonly minReplicas?: number;
  readonly maxReplicas?: number;
}

/** Gives a weight to the clusters that match both its names and its labels. What is left out or empty matches all. */
export interface WeightRule {
  readonly clusterNames?: readonly string[];
  readonly labels?: Selector;
  readonly weight: number;
}

export interface Assignment extends ClusterName {
  readonly replicas: number;
}

export interface DivideOptions {
  readonly strategy: Strategy;
  readonly replicas: number;
  /** For `StaticWeight`. A cluster takes the largest weight of the rules that match it. */
  readonly weights?: readonly WeightRule[];
  /** The minimum of every cluster that states none. */
  readonly minReplicas?: number;
  /** The maximum of every cluster that states none. */
  readonly maxReplicas?: number;
  /** The last result's `assignments`. Those of clusters that are no longer given are placed anew. */
  readonly previous?: readonly Assignment[];
  /** Lets `DynamicWeight` and `Aggregated` move replicas that are already placed. */
  readonly fresh?: boolean;
  /** The workload's uid. For about half of all uids, ties go to the last name instead of the first. */
  readonly uid?: string;
}

export interface Division {
  /** The clusters that get at least one replica, in name order. */
  readonly assignments: Assignment[];
  /** How many replicas found no room. */
  readonly shortfall: number;
  /** The clusters that got less than their minimum, for lack of replicas or of room. */
  readonly belowMinimum: ClusterName[];
}

/** A cluster's identity as a map key. */
export function identityOf({ name, namespace = "", registry = "" }: ClusterName): string {
  return JSON.stringify([name, namespace, registry]);
}
