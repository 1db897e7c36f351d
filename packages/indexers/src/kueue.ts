export { admissionCheckIndexes, byCheckParameters, type CheckParameters } from "./kueue/admission-checks.ts";
export {
  deviceClassIndexes,
  kueueJobIndexes,
  kueuePodIndexes,
  limitRangeIndexes,
  resourceSliceIndexes,
} from "./kueue/built-in-kinds.ts";
export {
  defineMultiKueueClusterIndexes,
  multiKueueClusterIndexes,
  multiKueueConfigIndexes,
} from "./kueue/multikueue.ts";
export {
  indexProvisioning,
  provisioningRequestIndexes,
  type ProvisioningStores,
  type StoreFactory,
  supportsProvisioningRequest,
} from "./kueue/provisioning.ts";
export { clusterQueueIndexes, localQueueIndexes, resourceFlavorIndexes } from "./kueue/queues.ts";
export { defineWorkloadOwnerIndexes, workloadIndexes } from "./kueue/workloads.ts";
