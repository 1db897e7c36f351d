export type {
  Cache,
  CacheOptions,
  CacheStatus,
  Change,
  Projected,
  ProjectionOptions,
  WaitOptions,
} from "./cache.ts";
export type { ConditionReport } from "./conditions.ts";
export type { ControllerBuilder, ControllerOptions, Mapper, SourceOptions } from "./controller-builder.ts";
export type { LeaderElectionOptions, Shard } from "./election-options.ts";
export {
  isNotSyncedError,
  isRunAbortedError,
  isTerminalError,
  type NotSyncedError,
  type RunAbortedError,
  TerminalError,
} from "./errors.ts";
export type { Events } from "./events.ts";
export type { Check, Operator, OperatorOptions } from "./operator-api.ts";
export { createOperator } from "./operator.ts";
export {
  annotationsChanged,
  anyOf,
  changed,
  generationChanged,
  labelsChanged,
  type Predicate,
} from "./predicates.ts";
export type { ReconcileContext, Reconciler, ReconcileResult } from "./reconciler.ts";
