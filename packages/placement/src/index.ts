export type { Cluster, ClusterGroup, ClusterId, Taint } from "./engine/cluster.ts";
export {
  type Decision,
  type RankedVerdict,
  type RejectedVerdict,
  type RejectionCount,
  summarizeRejections,
  type Verdict,
} from "./engine/decision.ts";
export {
  type Filter,
  matchClaims,
  matchConditions,
  matchLabels,
  matchNames,
  type NameOptions,
  notTerminating,
  ready,
} from "./engine/filters.ts";
export { place, type PlaceOptions } from "./engine/place.ts";
export type { Scorer, TieBreak } from "./engine/rank.ts";
export { mostAllocatable, steady, type WeightOptions } from "./engine/scorers.ts";
export type { SpreadConstraint } from "./engine/spread.ts";
export { type TaintFilter, tolerate, type TolerateOptions, type Toleration } from "./engine/taints.ts";
export { hashTieBreak, type TieBreakOptions } from "./engine/tie-break.ts";
export { decidePlacement, handlesPlacement, type PlacementResult } from "./ocm/decide.ts";
export type { DecisionGroup } from "./ocm/groups.ts";
export { createHub, type Hub, hubResources } from "./ocm/hub.ts";
export type { PlacementOptions } from "./ocm/plan.ts";
export {
  isRegistryReady,
  listClusters,
  type RegistryOptions,
  waitForRegistry,
  type WaitOptions,
} from "./registries/live.ts";
export {
  clusterApi,
  clusternet,
  clusterProfile,
  defaultRegistries,
  ocm,
  registriesNamed,
  type Registry,
} from "./registries/registry.ts";
export { type AccessOptions, reviewAccess } from "./rule/access.ts";
export { type Conversion, type ConvertOptions, convertPlacementRule } from "./rule/convert.ts";
export {
  decidePlacementRule,
  handlesRule,
  type RuleDecision,
  type RuleEntry,
  type RuleOptions,
  type SchedulerOptions,
} from "./rule/decide.ts";
export { type PlacementFields, placesLocally, selectClusters } from "./rule/selection.ts";
