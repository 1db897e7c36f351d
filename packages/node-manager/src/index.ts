export {
  BulkError,
  type BulkOptions,
  type BulkReport,
  isBulkError,
  type NodeRef,
  type NodeResult,
} from "./bulk.ts";
export type { KeyOptions } from "./change-keys.ts";
export type { DrainOptions } from "./drain/drain.ts";
export type { DrainPassOptions } from "./drain/pass.ts";
export {
  type DrainFacts,
  type DrainFilters,
  type FilterReason,
  planDrain,
  type PodPlan,
} from "./drain/plan.ts";
export {
  describeFilter,
  describePod,
  DrainError,
  type DrainStatus,
  isDrainError,
  type PodStatus,
} from "./drain/status.ts";
export { archLabel, isReady, type MetadataQuery, type NodeQuery, osLabel } from "./find.ts";
export type { KeyChange } from "./key-change.ts";
export type { MaintenanceOptions, MaintenanceStep } from "./maintenance.ts";
export { isNodeError, NodeError } from "./node-error.ts";
export { createNodeManager, type NodeManager, type TaintOptions } from "./node-manager.ts";
export {
  type Conflict,
  type OwnedChange,
  planOwnedChange,
  type Wanted,
  wantedProblems,
} from "./owned-change.ts";
export {
  type Claim,
  type Ownership,
  ownershipAnnotation,
  readOwnership,
  unownedLabels,
} from "./ownership.ts";
export type { Taint, TaintChange, TaintMatch } from "./taints.ts";
export type { WaitOptions } from "./wait.ts";
export { parseAnnotationWords, parseLabelWords, parseTaintWords } from "./words.ts";
