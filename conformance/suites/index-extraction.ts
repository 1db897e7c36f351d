import { defineResource, keyOf, type KubeObject, typed } from "@kubeloom/api";
import { createStore, type Index, type ProviderIDOptions } from "@kubeloom/indexers";
import { defineMachinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import { defineNodeIndexes } from "@kubeloom/indexers/core";
import {
  admissionCheckIndexes,
  byCheckParameters,
  provisioningRequestIndexes,
  workloadIndexes,
} from "@kubeloom/indexers/kueue";
import { asSet, skipped, type Suite } from "../suite.ts";

interface Input {
  readonly index: string;
  readonly params?: ProviderIDOptions & { readonly controllerName?: string };
}

function indexFor({ index, params = {} }: Input): Index<KubeObject> | undefined {
  const { controllerName } = params;
  const sets: Record<string, Record<string, Index<never>>> = {
    MachinePool: defineMachinePoolIndexes(params),
    Node: defineNodeIndexes(params),
    ProvisioningRequest: provisioningRequestIndexes,
    Workload: workloadIndexes,
    AdmissionCheck: controllerName
      ? {
          "spec.provisioningRequestConfig": byCheckParameters({
            controllerName,
            apiGroup: "kueue.x-k8s.io",
            kind: "ProvisioningRequestConfig",
          }),
        }
      : admissionCheckIndexes,
  };
  const [kind = "", name = ""] = index.split(" ");
  // The cases also hand an index objects of other kinds, which its type forbids.
  return sets[kind]?.[name] as Index<KubeObject> | undefined;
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
    if (!index) return skipped;
    const values = [index(input.object)].flat().filter((value) => value !== undefined);
    return { values: asSet(new Set(values), expected.values) };
  },
  lookup(
    input: Input & { objects: KubeObject[]; value: string; namespace?: string },
    expected: { keys: string[] },
  ) {
    const index = indexFor(input);
    if (!index) return skipped;
    const store = createStore<KubeObject, "index">(AnyKind, { indexes: { index } });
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
