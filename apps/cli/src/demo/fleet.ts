import {
  assertValid,
  type Client,
  describeObject,
  isKind,
  type KubeObject,
  messageOf,
  type Resource,
  resourceName,
} from "@kubeloom/api";
import { MachinePool, Provider } from "@kubeloom/api/cluster-api";
import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { Namespace, Node } from "@kubeloom/api/core";
import {
  AdmissionCheck,
  ProvisioningRequest,
  ProvisioningRequestConfig,
  Workload,
} from "@kubeloom/api/kueue";
import { ManagedCluster, PlacementRule } from "@kubeloom/api/ocm";
import { FleetReport, NodePolicy, nodePolicyProblems } from "@kubeloom/operator";
import { decidePlacementRule } from "@kubeloom/placement";
import { readObjects } from "../files/read.ts";
import { asObjectOf, atOrigin, isOfKind } from "../files/typed.ts";

/** The kinds that the demo's control plane serves through CRDs made from their descriptors. */
export const customKinds: readonly Resource[] = [
  ManagedCluster,
  ClusternetCluster,
  PlacementRule,
  MachinePool,
  Provider,
  ProvisioningRequestConfig,
  AdmissionCheck,
  Workload,
  ProvisioningRequest,
  NodePolicy,
  FleetReport,
];
const kinds = [Namespace, Node, ...customKinds];

export interface FleetObject {
  readonly origin: string;
  readonly resource: Resource;
  readonly object: KubeObject & { readonly status?: object };
}

/** Reads a fleet and checks all of it, so that a mistake is found before a server is started. */
export async function readFleet(source: string): Promise<FleetObject[]> {
  const origins = new Map<string, string>();
  return (await readObjects([source])).map((file) => {
    const { origin, value } = file;
    const resource: Resource | undefined = kinds.find((kind) => isOfKind(file, kind));
    if (!resource) {
      const known = [...new Set(kinds.map(({ kind }) => kind))].join(", ");
      throw new Error(
        `${origin}: the demo has no kind ${value.kind} in ${value.apiVersion}; it has ${known}`,
      );
    }
    const object = asObjectOf(resource, file);
    atOrigin(file, () => {
      const key = `${resourceName(resource)} ${describeObject(object)}`;
      if (origins.has(key)) throw new Error(`${describeObject(object)} is also at ${origins.get(key)}`);
      origins.set(key, origin);
      if (isKind(NodePolicy, object)) assertValid(describeObject(object), nodePolicyProblems(object));
      if (isKind(PlacementRule, object)) decidePlacementRule(object, []);
    });
    return { origin, resource, object };
  });
}

/** Stores a fleet, statuses included. The server checks every object before the first is stored. */
export async function storeFleet(
  client: Client,
  fleet: readonly FleetObject[],
  signal: AbortSignal,
): Promise<void> {
  const namespaces = new Set(fleet.flatMap(({ object }) => object.metadata.namespace ?? []));
  for (const name of namespaces) await client.apply(Namespace, { metadata: { name } }, { signal });

  async function store({ resource, object }: FleetObject, dryRun: boolean) {
    // Left over when the file came from `kubectl get`, and meaningless on another server.
    const { uid: _u, resourceVersion: _r, managedFields: _m, ...metadata } = object.metadata;
    const options = { signal, dryRun, fieldValidation: "Strict" } as const;
    await client.apply(resource, { ...object, metadata }, options);
    if (dryRun || !object.status) return;
    const body: object = { status: object.status };
    await client.status.patch(resource, metadata, { type: "merge", body }, options);
  }
  for (const dryRun of [true, false]) {
    const outcomes = await Promise.allSettled(fleet.map((entry) => store(entry, dryRun)));
    for (const [i, outcome] of outcomes.entries()) {
      if (outcome.status === "rejected") throw new Error(`${fleet[i]?.origin}: ${messageOf(outcome.reason)}`);
    }
  }
}
