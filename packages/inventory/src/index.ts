export { checkInventory, type CheckOptions, type CheckResult, inventoryProblems } from "./check.ts";
export { InventoryError, isInventoryError, isReleaseSourceError, ReleaseSourceError } from "./errors.ts";
export { findGroup, findProvider, groupsEqual, type ManagementGroup, managementGroups } from "./groups.ts";
export { checkInstall, defaultVersion, type InstallOptions } from "./install.ts";
export type { InventoryProblem, ProblemReason } from "./problems.ts";
export {
  defineProvider,
  filterProviders,
  type InstalledProvider,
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
export { type Inventory, inventoryKinds, inventoryOf, listProviders, readInventory } from "./read.ts";
export { recordProvider } from "./record.ts";
export {
  clusterctlReleases,
  type ClusterctlReleasesOptions,
  githubReleases,
  type GitHubReleasesOptions,
} from "./releases/clusterctl.ts";
export { localReleases } from "./releases/local.ts";
export type { ReleaseSource, Repository } from "./releases/source.ts";
export type { InventoryModel, RuleOptions } from "./rules.ts";
export { checkUpgrade, type Upgrade } from "./upgrade/check-upgrade.ts";
export { planCustomUpgrade } from "./upgrade/custom-plan.ts";
export type {
  HidingProvider,
  PlanItem,
  PlanOptions,
  UpgradePlan,
  UpgradePlans,
  UpgradeStep,
  UpgradeTarget,
} from "./upgrade/plan-types.ts";
export { planUpgrades } from "./upgrade/plan.ts";
