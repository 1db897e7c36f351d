import type * as models from "@kubernetes/client-node/dist/gen/models/all.js";
import { defineResource, type ObjectOf, typed } from "./resource.ts";
import type { Wire } from "./wire.ts";

export const ConfigMap = defineResource({
  apiVersion: "v1",
  kind: "ConfigMap",
  plural: "configmaps",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1ConfigMap>>(),
});
export type ConfigMap = ObjectOf<typeof ConfigMap>;

export const Event = defineResource({
  apiVersion: "v1",
  kind: "Event",
  plural: "events",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.CoreV1Event>>(),
});
export type Event = ObjectOf<typeof Event>;

export const LimitRange = defineResource({
  apiVersion: "v1",
  kind: "LimitRange",
  plural: "limitranges",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1LimitRange>>(),
});
export type LimitRange = ObjectOf<typeof LimitRange>;

export const Namespace = defineResource({
  apiVersion: "v1",
  kind: "Namespace",
  plural: "namespaces",
  scope: "Cluster",
  schema: typed<Wire<models.V1Namespace>>(),
});
export type Namespace = ObjectOf<typeof Namespace>;

export const Node = defineResource({
  apiVersion: "v1",
  kind: "Node",
  plural: "nodes",
  scope: "Cluster",
  schema: typed<Wire<models.V1Node>>(),
});
export type Node = ObjectOf<typeof Node>;

export const PersistentVolumeClaim = defineResource({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  plural: "persistentvolumeclaims",
  scope: "Namespaced",
  schema: typed<Wire<models.V1PersistentVolumeClaim>>(),
});
export type PersistentVolumeClaim = ObjectOf<typeof PersistentVolumeClaim>;

export const Pod = defineResource({
  apiVersion: "v1",
  kind: "Pod",
  plural: "pods",
  scope: "Namespaced",
  schema: typed<Wire<models.V1Pod>>(),
});
export type Pod = ObjectOf<typeof Pod>;

export const Secret = defineResource({
  apiVersion: "v1",
  kind: "Secret",
  plural: "secrets",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1Secret>>(),
});
export type Secret = ObjectOf<typeof Secret>;

export const Service = defineResource({
  apiVersion: "v1",
  kind: "Service",
  plural: "services",
  scope: "Namespaced",
  schema: typed<Wire<models.V1Service>>(),
});
export type Service = ObjectOf<typeof Service>;

export const ServiceAccount = defineResource({
  apiVersion: "v1",
  kind: "ServiceAccount",
  plural: "serviceaccounts",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1ServiceAccount>>(),
});
export type ServiceAccount = ObjectOf<typeof ServiceAccount>;

export const DaemonSet = defineResource({
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  plural: "daemonsets",
  scope: "Namespaced",
  schema: typed<Wire<models.V1DaemonSet>>(),
});
export type DaemonSet = ObjectOf<typeof DaemonSet>;

export const Deployment = defineResource({
  apiVersion: "apps/v1",
  kind: "Deployment",
  plural: "deployments",
  scope: "Namespaced",
  schema: typed<Wire<models.V1Deployment>>(),
});
export type Deployment = ObjectOf<typeof Deployment>;

export const ReplicaSet = defineResource({
  apiVersion: "apps/v1",
  kind: "ReplicaSet",
  plural: "replicasets",
  scope: "Namespaced",
  schema: typed<Wire<models.V1ReplicaSet>>(),
});
export type ReplicaSet = ObjectOf<typeof ReplicaSet>;

export const StatefulSet = defineResource({
  apiVersion: "apps/v1",
  kind: "StatefulSet",
  plural: "statefulsets",
  scope: "Namespaced",
  schema: typed<Wire<models.V1StatefulSet>>(),
});
export type StatefulSet = ObjectOf<typeof StatefulSet>;

export const CronJob = defineResource({
  apiVersion: "batch/v1",
  kind: "CronJob",
  plural: "cronjobs",
  scope: "Namespaced",
  schema: typed<Wire<models.V1CronJob>>(),
});
export type CronJob = ObjectOf<typeof CronJob>;

export const Job = defineResource({
  apiVersion: "batch/v1",
  kind: "Job",
  plural: "jobs",
  scope: "Namespaced",
  schema: typed<Wire<models.V1Job>>(),
});
export type Job = ObjectOf<typeof Job>;

export const CustomResourceDefinition = defineResource({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  scope: "Cluster",
  schema: typed<Wire<models.V1CustomResourceDefinition>>(),
});
export type CustomResourceDefinition = ObjectOf<typeof CustomResourceDefinition>;

export const SubjectAccessReview = defineResource({
  apiVersion: "authorization.k8s.io/v1",
  kind: "SubjectAccessReview",
  plural: "subjectaccessreviews",
  scope: "Cluster",
  hasStatus: false,
  schema: typed<Wire<models.V1SubjectAccessReview>>(),
});
export type SubjectAccessReview = ObjectOf<typeof SubjectAccessReview>;

export const Lease = defineResource({
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  plural: "leases",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1Lease>>(),
});
export type Lease = ObjectOf<typeof Lease>;

export const NetworkPolicy = defineResource({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  plural: "networkpolicies",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1NetworkPolicy>>(),
});
export type NetworkPolicy = ObjectOf<typeof NetworkPolicy>;

export const PodDisruptionBudget = defineResource({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  plural: "poddisruptionbudgets",
  scope: "Namespaced",
  schema: typed<Wire<models.V1PodDisruptionBudget>>(),
});
export type PodDisruptionBudget = ObjectOf<typeof PodDisruptionBudget>;

export const ClusterRole = defineResource({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  plural: "clusterroles",
  scope: "Cluster",
  hasStatus: false,
  schema: typed<Wire<models.V1ClusterRole>>(),
});
export type ClusterRole = ObjectOf<typeof ClusterRole>;

export const ClusterRoleBinding = defineResource({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  plural: "clusterrolebindings",
  scope: "Cluster",
  hasStatus: false,
  schema: typed<Wire<models.V1ClusterRoleBinding>>(),
});
export type ClusterRoleBinding = ObjectOf<typeof ClusterRoleBinding>;

export const Role = defineResource({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "Role",
  plural: "roles",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1Role>>(),
});
export type Role = ObjectOf<typeof Role>;

export const RoleBinding = defineResource({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "RoleBinding",
  plural: "rolebindings",
  scope: "Namespaced",
  hasStatus: false,
  schema: typed<Wire<models.V1RoleBinding>>(),
});
export type RoleBinding = ObjectOf<typeof RoleBinding>;

export const DeviceClass = defineResource({
  apiVersion: "resource.k8s.io/v1",
  kind: "DeviceClass",
  plural: "deviceclasses",
  scope: "Cluster",
  hasStatus: false,
  schema: typed<Wire<models.V1DeviceClass>>(),
});
export type DeviceClass = ObjectOf<typeof DeviceClass>;

export const ResourceSlice = defineResource({
  apiVersion: "resource.k8s.io/v1",
  kind: "ResourceSlice",
  plural: "resourceslices",
  scope: "Cluster",
  hasStatus: false,
  schema: typed<Wire<models.V1ResourceSlice>>(),
});
export type ResourceSlice = ObjectOf<typeof ResourceSlice>;
