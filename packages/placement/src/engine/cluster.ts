import { compareNames, type ConditionStatus, type Labels, type Quantity } from "@kubeloom/api";

/** What tells one cluster from every other: names alone repeat across namespaces and registries. */
export interface ClusterId {
  readonly registry: string;
  readonly namespace?: string;
  readonly name: string;
}

/** A cluster as placement sees it, whichever registry lists it. It holds nothing that a heartbeat changes. */
export interface Cluster extends ClusterId {
  readonly labels?: Labels;
  /** Whether it is being deleted. */
  readonly terminating?: boolean;
  /** The status of each condition, by type. */
  readonly conditions?: Readonly<Record<string, ConditionStatus>>;
  readonly allocatable?: Readonly<Record<string, Quantity>>;
}

/** Name order, with namespace and registry deciding between namesakes. */
export function compareClusters(a: ClusterId, b: ClusterId): number {
  return (
    compareNames(a.name, b.name) ||
    compareNames(a.namespace ?? "", b.namespace ?? "") ||
    compareNames(a.registry, b.registry)
  );
}
