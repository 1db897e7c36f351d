import { groupOf, quantityToNanos } from "@kubeloom/api";
import { Workload } from "@kubeloom/api/kueue";
import { byCondition, byField, byReference } from "../builders/fields.ts";
import { byOwnerUid } from "../builders/metadata.ts";
import { built, defineIndex, type Indexes, type IndexKeys } from "../index-function.ts";

const byPriorityClassRef = byReference(Workload, "spec.priorityClassRef", {
  group: "kueue.x-k8s.io",
  kind: "WorkloadPriorityClass",
  scope: "Cluster",
});

function priorityClass(workload: Workload): IndexKeys {
  if (workload.apiVersion !== "kueue.x-k8s.io/v1beta1") return byPriorityClassRef(workload);
  const { priorityClassSource, priorityClassName } = workload.spec ?? {};
  return priorityClassSource === "kueue.x-k8s.io/workloadpriorityclass" ? priorityClassName : undefined;
}

function isExtended(resource: string): boolean {
  return (
    resource.includes("/") && !resource.startsWith("kubernetes.io/") && !resource.startsWith("hugepages-")
  );
}

function extendedResources({ spec }: Workload): IndexKeys {
  return spec?.podSets
    ?.flatMap(({ template }) =>
      [template?.spec?.initContainers ?? [], template?.spec?.containers ?? []].flat(),
    )
    .flatMap(({ resources }) => Object.entries(resources?.requests ?? {}))
    .filter(([name, amount]) => isExtended(name) && quantityToNanos(amount) !== 0n)
    .map(([name]) => name);
}

export const workloadIndexes: Indexes<
  Workload,
  | "metadata.ownerReferences.uid"
  | "spec.extendedResources"
  | "spec.priorityClassRef"
  | "spec.queueName"
  | "spec.runtimeClass"
  | "status.admission.clusterQueue"
  | "status.admissionChecks"
  | "status.quotaReserved"
> = {
  "metadata.ownerReferences.uid": defineIndex(Workload, byOwnerUid()),
  "spec.extendedResources": defineIndex(Workload, extendedResources),
  "spec.priorityClassRef": defineIndex(Workload, priorityClass),
  "spec.queueName": byField(Workload, "spec.queueName", { missing: "" }),
  "spec.runtimeClass": byField(Workload, "spec.podSets.template.spec.runtimeClassName"),
  "status.admission.clusterQueue": defineIndex(Workload, ({ status }) =>
    status?.admission ? (status.admission.clusterQueue ?? "") : undefined,
  ),
  "status.admissionChecks": byField(Workload, "status.admissionChecks.name"),
  "status.quotaReserved": byCondition(Workload, "QuotaReserved", { missing: "False" }),
};

type OwnerIndexName<
  V extends string,
  K extends string,
> = `.metadata.ownerReferences[${V extends `${infer Group}/${string}` ? Group : ""}.${K}]`;

/**
 * Kueue's index of Workloads by the names of their owners of one kind, such as `.metadata.ownerReferences[batch.Job]`.
 * As in Kueue, the owner's version must match too; `byOwner` takes any.
 */
export function defineWorkloadOwnerIndexes<V extends string, K extends string>(owner: {
  readonly apiVersion: V;
  readonly kind: K;
}): Indexes<Workload, string extends V ? string : OwnerIndexName<V, K>>;
export function defineWorkloadOwnerIndexes({
  apiVersion,
  kind,
}: {
  apiVersion: string;
  kind: string;
}): Indexes<Workload> {
  const index = built(["workloadOwner", apiVersion, kind], ({ metadata }: Workload) =>
    metadata.ownerReferences
      ?.filter((owner) => owner.kind === kind && owner.apiVersion === apiVersion)
      .map(({ name }) => name),
  );
  return { [`.metadata.ownerReferences[${groupOf(apiVersion)}.${kind}]`]: defineIndex(Workload, index) };
}
