export { InventoryError, type InventoryProblem, isInventoryError } from "./errors.ts";
export { findGroup, findProvider, groupsEqual, type ManagementGroup, managementGroups } from "./groups.ts";
export { listProviders } from "./list.ts";
export {
  defineProvider,
  filterProviders,
  installOrder,
  instanceName,
  isCoreProvider,
  manifestLabel,
  type ProviderFields,
  type ProviderFilter,
  type ProviderIdentity,
  providersEqual,
  type ProviderType,
  sameProvider,
  watchesOverlap,
} from "./provider.ts";
