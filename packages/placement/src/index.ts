export type { Cluster, ClusterId } from "./engine/cluster.ts";
export {
  matchConditions,
  matchLabels,
  matchNames,
  type NameOptions,
  notTerminating,
} from "./engine/filters.ts";
export {
  type Decision,
  type Filter,
  place,
  type PlaceOptions,
  type Scorer,
  type Verdict,
} from "./engine/place.ts";
export {
  isRegistryReady,
  listClusters,
  type RegistryOptions,
  waitForRegistry,
  type WaitOptions,
} from "./registries/live.ts";
export { clusternet, ocm, type Registry } from "./registries/registry.ts";
export { decidePlacementRule, handlesRule, type RuleDecision, type RuleEntry } from "./rule/decide.ts";
export { type PlacementFields, placesLocally, selectClusters } from "./rule/selection.ts";
