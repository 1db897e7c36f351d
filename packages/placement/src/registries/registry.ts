import { conditionStatus, type KubeObject, type Resource } from "@kubeloom/api";
import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { ManagedCluster as OcmCluster } from "@kubeloom/api/ocm";
import type { Cluster } from "../engine/cluster.ts";

/** A kind that lists clusters, and how to read its objects. */
export interface Registry<T extends KubeObject = KubeObject> {
  readonly name: string;
  readonly resource: Resource<T>;
  toCluster(object: T): Cluster;
}

function fromManagedCluster(registry: string, { metadata, status }: OcmCluster | ClusternetCluster): Cluster {
  const reported = status?.conditions ?? [];
  return {
    registry,
    namespace: metadata.namespace,
    name: metadata.name,
    labels: metadata.labels,
    terminating: metadata.deletionTimestamp !== undefined,
    conditions: Object.fromEntries(reported.map(({ type }) => [type, conditionStatus(reported, type)])),
    allocatable: status?.allocatable,
  };
}

export const clusternet: Registry<ClusternetCluster> = {
  name: "clusternet",
  resource: ClusternetCluster,
  toCluster: (object) => fromManagedCluster("clusternet", object),
};

export const ocm: Registry<OcmCluster> = {
  name: "ocm",
  resource: OcmCluster,
  toCluster: (object) => fromManagedCluster("ocm", object),
};

export const defaultRegistries: readonly Registry[] = [clusternet, ocm];
