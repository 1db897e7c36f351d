import { compareNames, type ConditionStatus, type Labels, type Quantity } from "@kubeloom/api";

/** What tells one cluster from every other: names alone repeat across namespaces and registries. */
export interface ClusterId {
  readonly registry: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface Taint {
  readonly key: string;
  readonly value?: string;
  /** `NoSelect` removes work, `NoSelectIfNew` only keeps new work away, and `PreferNoSelect` does neither. */
  readonly effect: string;
  readonly timeAdded?: string;
}

/**
 * A cluster as placement sees it, whichever registry lists it. It holds nothing that a heartbeat changes.
 * Treat it as immutable: what is parsed from it is remembered.
 */
export interface Cluster extends ClusterId {
  readonly labels?: Labels;
  /** Facts that the cluster reports about itself. */
  readonly claims?: Labels;
  readonly taints?: readonly Taint[];
  /** Whether it is being deleted. */
  readonly terminating?: boolean;
  /** The status of the condition by which its registry reports health. */
  readonly ready?: ConditionStatus;
  /** The status of each condition, by type. */
  readonly conditions?: Readonly<Record<string, ConditionStatus>>;
  readonly allocatable?: Readonly<Record<string, Quantity>>;
  readonly capacity?: Readonly<Record<string, Quantity>>;
  /** An id that is never used again for another cluster. */
  readonly uid?: string;
  /** Its Kubernetes version. */
  readonly version?: string;
  /** The URL of its API server. */
  readonly endpoint?: string;
}

/** Some clusters: listed, or picked out by a test. */
export type ClusterGroup = Iterable<ClusterId> | ((cluster: Cluster) => boolean);

/** Name order, with namespace and registry deciding between namesakes. */
export function compareClusters(a: ClusterId, b: ClusterId): number {
  return (
    compareNames(a.name, b.name) ||
    compareNames(a.namespace ?? "", b.namespace ?? "") ||
    compareNames(a.registry, b.registry)
  );
}

/** `registry/namespace/name`, or `registry/name` for a cluster-scoped one. */
export function clusterKey({ registry, namespace, name }: ClusterId): string {
  return namespace ? `${registry}/${namespace}/${name}` : `${registry}/${name}`;
}

export function memberOf(group: ClusterGroup): (cluster: Cluster) => boolean {
  if (typeof group === "function") return group;
  const members = [...group];
  // Most clusters fail on the name, which spares building their key.
  const names = new Set(members.map(({ name }) => name));
  const keys = new Set(members.map(clusterKey));
  return (cluster) => names.has(cluster.name) && keys.has(clusterKey(cluster));
}
