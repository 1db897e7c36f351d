import { assertValid, conditionStatus, type KubeObject, type Labels, type Resource } from "@kubeloom/api";
import { Cluster as CapiCluster } from "@kubeloom/api/cluster-api";
import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { ClusterProfile } from "@kubeloom/api/multicluster";
import { ManagedCluster as OcmCluster } from "@kubeloom/api/ocm";
import type { Cluster } from "../engine/cluster.ts";

/** A kind that lists clusters, and how to read its objects. */
export interface Registry<T extends KubeObject = KubeObject> {
  readonly name: string;
  readonly resource: Resource<T>;
  toCluster(object: T): Cluster;
}

interface Listed extends KubeObject {
  readonly status?: { readonly conditions?: readonly { readonly type: string; readonly status: string }[] };
}

/** What the registries keep in different places. */
type Particulars = Pick<
  Cluster,
  "claims" | "taints" | "allocatable" | "capacity" | "uid" | "version" | "endpoint"
> & { readonly readyCondition: string };

function defineRegistry<T extends Listed>(
  registry: string,
  resource: Resource<T>,
  read: (object: T) => Particulars,
): Registry<T> {
  return {
    name: registry,
    resource,
    toCluster(object) {
      const { metadata, status } = object;
      const reported = status?.conditions ?? [];
      const own = read(object);
      // Every field is always there, in one order, which keeps the engine's loops fast.
      return {
        registry,
        namespace: metadata.namespace,
        name: metadata.name,
        labels: metadata.labels,
        claims: own.claims,
        taints: own.taints,
        terminating: metadata.deletionTimestamp !== undefined,
        ready: conditionStatus(reported, own.readyCondition),
        conditions: Object.fromEntries(reported.map(({ type }) => [type, conditionStatus(reported, type)])),
        allocatable: own.allocatable,
        capacity: own.capacity,
        uid: own.uid ?? metadata.uid,
        version: own.version,
        endpoint: own.endpoint,
      };
    },
  };
}

function toClaims(list?: readonly { readonly name?: string; readonly value?: string }[]): Labels | undefined {
  return list && Object.fromEntries(list.map(({ name = "", value = "" }) => [name, value]));
}

const nodeEffects = new Map([
  ["NoExecute", "NoSelect"],
  ["NoSchedule", "NoSelectIfNew"],
  ["PreferNoSchedule", "PreferNoSelect"],
]);

/** Clusternet's ManagedClusters. Their node-style taint effects become the ones that mean the same. */
export const clusternet = defineRegistry("clusternet", ClusternetCluster, ({ spec, status }) => ({
  readyCondition: "Ready",
  taints: spec?.taints?.map((taint) => ({ ...taint, effect: nodeEffects.get(taint.effect) ?? taint.effect })),
  allocatable: status?.allocatable,
  capacity: status?.capacity,
  uid: spec?.clusterId,
  version: status?.k8sVersion,
  endpoint: status?.apiserverURL,
}));

/** Open Cluster Management's ManagedClusters. */
export const ocm = defineRegistry("ocm", OcmCluster, ({ spec, status }) => ({
  readyCondition: "ManagedClusterConditionAvailable",
  claims: toClaims(status?.clusterClaims),
  taints: spec?.taints,
  allocatable: status?.allocatable,
  capacity: status?.capacity,
  version: status?.version?.kubernetes,
  endpoint: spec?.managedClusterClientConfigs?.[0]?.url,
}));

/** Cluster API's Clusters. The version is the wanted one, and is known only with a ClusterClass. */
export const clusterApi = defineRegistry("cluster-api", CapiCluster, ({ apiVersion, spec }) => {
  const { host, port } = spec?.controlPlaneEndpoint ?? {};
  const bracketed = host?.includes(":") ? `[${host}]` : host;
  return {
    readyCondition: apiVersion === "cluster.x-k8s.io/v1beta1" ? "Ready" : "Available",
    version: spec?.topology?.version,
    endpoint: host ? `https://${bracketed}${port ? `:${port}` : ""}` : undefined,
  };
});

/** SIG-Multicluster's ClusterProfiles. Their properties are the claims. */
export const clusterProfile = defineRegistry("cluster-profile", ClusterProfile, ({ status }) => ({
  readyCondition: "ControlPlaneHealthy",
  claims: toClaims(status?.properties),
  version: status?.version?.kubernetes,
  endpoint: (status?.accessProviders?.[0] ?? status?.credentialProviders?.[0])?.cluster?.server,
}));

const builtIn: readonly Registry[] = [clusternet, ocm, clusterApi, clusterProfile];

/**
 * The built-in registries of these names, as from a flag.
 * @throws ValidationError if there is none of some name.
 */
export function registriesNamed(names: readonly string[]): Registry[] {
  const known = builtIn.map(({ name }) => name);
  assertValid(
    "the list of registries",
    names
      .filter((name) => !known.includes(name))
      .map((name) => ({ field: "", message: `${JSON.stringify(name)} is not one of ${known.join(", ")}` })),
  );
  return builtIn.filter(({ name }) => names.includes(name));
}

/** Those that are used unless others are asked for. The other two often list the same clusters again. */
export const defaultRegistries: readonly Registry[] = [clusternet, ocm];
