import { defineResource, keyOf, type KubeObject, typed } from "@kubeloom/api";
import { createStore, type Index, type Indexes, type ProviderIDOptions } from "@kubeloom/indexers";
import * as capi from "@kubeloom/indexers/cluster-api";
import * as core from "@kubeloom/indexers/core";
import * as kueue from "@kubeloom/indexers/kueue";
import { asSet, type Suite } from "../suite.ts";

interface Params extends ProviderIDOptions {
  readonly controllerName?: string;
  readonly apiGroup?: string;
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly namespace?: string;
}

interface Input {
  readonly index: string;
  readonly params?: Params;
}

function admissionCheckIndexes({ controllerName, apiGroup, kind }: Params): Indexes<never> {
  if (controllerName === undefined && apiGroup === undefined && kind === undefined)
    return kueue.admissionCheckIndexes;
  const by = (usualController: string, usualKind: string) =>
    kueue.byCheckParameters({
      controllerName: controllerName ?? usualController,
      apiGroup: apiGroup ?? "kueue.x-k8s.io",
      kind: kind ?? usualKind,
    });
  return {
    ...kueue.admissionCheckIndexes,
    "spec.provisioningRequestConfig": by("kueue.x-k8s.io/provisioning-request", "ProvisioningRequestConfig"),
    "spec.multiKueueConfig": by("kueue.x-k8s.io/multikueue", "MultiKueueConfig"),
  };
}

function indexFor({ index, params = {} }: Input): Index<KubeObject> {
  const { apiVersion, kind: ownerKind } = params;
  const sets: Record<string, Indexes<never>> = {
    AdmissionCheck: admissionCheckIndexes(params),
    Cluster: capi.clusterIndexes,
    ClusterQueue: kueue.clusterQueueIndexes,
    DeviceClass: kueue.deviceClassIndexes,
    Event: core.eventIndexes,
    ExtensionConfig: capi.extensionConfigIndexes,
    Job: { ...core.jobIndexes, ...kueue.kueueJobIndexes },
    LimitRange: kueue.limitRangeIndexes,
    LocalQueue: kueue.localQueueIndexes,
    Machine: capi.defineMachineIndexes(params),
    MachinePool: capi.defineMachinePoolIndexes(params),
    MultiKueueCluster: kueue.defineMultiKueueClusterIndexes(params),
    MultiKueueConfig: kueue.multiKueueConfigIndexes,
    Node: core.defineNodeIndexes(params),
    Pod: { ...core.podIndexes, ...kueue.kueuePodIndexes },
    ProvisioningRequest: kueue.provisioningRequestIndexes,
    ReplicaSet: core.replicaSetIndexes,
    ResourceFlavor: kueue.resourceFlavorIndexes,
    ResourceSlice: kueue.resourceSliceIndexes,
    Workload: {
      ...kueue.workloadIndexes,
      ...(apiVersion && ownerKind && kueue.defineWorkloadOwnerIndexes({ apiVersion, kind: ownerKind })),
    },
  };
  const [kind = "", name = ""] = index.split(" ");
  const found = new Map<string, Index<never>>(
    Object.entries({ ...core.namespaceIndexes, ...sets[kind] }),
  ).get(name);
  if (!found) throw new Error(`unknown index ${index}`);
  // The cases also hand an index objects of other kinds, which its type forbids.
  return found as Index<KubeObject>;
}

const AnyKind = defineResource({
  apiVersion: "v1",
  kind: "Any",
  plural: "any",
  scope: "Namespaced",
  schema: typed(),
});

export const suite: Suite = {
  extract(input: Input & { object: KubeObject }, expected: { values: string[] }) {
    const index = indexFor(input);
    const values = [index(input.object)].flat().filter((value) => value !== undefined);
    return { values: asSet(new Set(values), expected.values) };
  },
  lookup(
    input: Input & { objects: KubeObject[]; value: string; namespace?: string },
    expected: { keys: string[] },
  ) {
    const index = indexFor(input);
    const store = createStore<KubeObject, "index">(AnyKind, {
      indexes: { index },
      // Otherwise an index that throws would pass every case that expects no results.
      onError(error) {
        throw error;
      },
    });
    for (const object of input.objects) store.set(object);
    const found = store.by("index", input.value, { namespace: input.namespace });
    return {
      keys: asSet(
        found.map(({ metadata }) => keyOf(metadata)),
        expected.keys,
      ),
    };
  },
};
