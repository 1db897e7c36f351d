import { conditions, quantities } from "./common-shapes.ts";
import { v1beta1, v1beta2 } from "./kueue/versions.ts";
import { defineResource, firstServed, type ObjectOf } from "./resource.ts";
import { integer, list, map, object, schemaOf, string } from "./shape.ts";

export * from "./kueue/multikueue.ts";
export * from "./kueue/queues.ts";

const containers = list(object({ name: string, resources: object({ requests: quantities }) }));
const podSpec = object({ runtimeClassName: string, containers, initContainers: containers });
const workloadSpec = {
  queueName: string,
  podSets: list(object({ name: string, count: integer, template: object({ spec: podSpec }) })),
};
const workloadStatus = object({
  admission: object({ clusterQueue: string }),
  admissionChecks: list(
    object({ name: string, state: string, message: string, lastTransitionTime: string }, "name"),
  ),
  conditions,
});
const workload = { kind: "Workload", plural: "workloads", scope: "Namespaced" } as const;

export const WorkloadV1beta2 = defineResource({
  ...workload,
  apiVersion: v1beta2,
  schema: schemaOf(
    object({
      spec: object({
        ...workloadSpec,
        priorityClassRef: object({ group: string, kind: string, name: string }),
      }),
      status: workloadStatus,
    }),
  ),
});
export const WorkloadV1beta1 = defineResource({
  ...workload,
  apiVersion: v1beta1,
  schema: schemaOf(
    object({
      spec: object({ ...workloadSpec, priorityClassName: string, priorityClassSource: string }),
      status: workloadStatus,
    }),
  ),
});
export const Workload = firstServed([WorkloadV1beta2, WorkloadV1beta1]);
export type Workload = ObjectOf<typeof Workload>;

const admissionCheck = {
  kind: "AdmissionCheck",
  plural: "admissionchecks",
  scope: "Cluster",
  schema: schemaOf(
    object({
      spec: object({
        controllerName: string,
        parameters: object({ apiGroup: string, kind: string, name: string }),
      }),
      status: object({ conditions }),
    }),
  ),
} as const;

export const AdmissionCheckV1beta2 = defineResource({ ...admissionCheck, apiVersion: v1beta2 });
export const AdmissionCheckV1beta1 = defineResource({ ...admissionCheck, apiVersion: v1beta1 });
export const AdmissionCheck = firstServed([AdmissionCheckV1beta2, AdmissionCheckV1beta1]);
export type AdmissionCheck = ObjectOf<typeof AdmissionCheck>;

const config = {
  kind: "ProvisioningRequestConfig",
  plural: "provisioningrequestconfigs",
  scope: "Cluster",
  hasStatus: false,
  schema: schemaOf(
    object({
      spec: object({
        provisioningClassName: string,
        parameters: map(string),
        managedResources: list(string),
      }),
    }),
  ),
} as const;

export const ProvisioningRequestConfigV1beta2 = defineResource({ ...config, apiVersion: v1beta2 });
export const ProvisioningRequestConfigV1beta1 = defineResource({ ...config, apiVersion: v1beta1 });
export const ProvisioningRequestConfig = firstServed([
  ProvisioningRequestConfigV1beta2,
  ProvisioningRequestConfigV1beta1,
]);
export type ProvisioningRequestConfig = ObjectOf<typeof ProvisioningRequestConfig>;

const request = {
  kind: "ProvisioningRequest",
  plural: "provisioningrequests",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      spec: object({
        provisioningClassName: string,
        parameters: map(string),
        podSets: list(object({ count: integer, podTemplateRef: object({ name: string }) })),
      }),
      status: object({ conditions }),
    }),
  ),
} as const;

export const ProvisioningRequestV1 = defineResource({ ...request, apiVersion: "autoscaling.x-k8s.io/v1" });
export const ProvisioningRequestV1beta1 = defineResource({
  ...request,
  apiVersion: "autoscaling.x-k8s.io/v1beta1",
});
/** The cluster autoscaler's kind, which Kueue creates for Workloads. */
export const ProvisioningRequest = firstServed([ProvisioningRequestV1, ProvisioningRequestV1beta1]);
export type ProvisioningRequest = ObjectOf<typeof ProvisioningRequest>;
