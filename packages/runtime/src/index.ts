export type { Cache, CacheStatus, Change } from "./cache.ts";
export type {
  ControllerBuilder,
  ControllerOptions,
  Mapper,
  Predicate,
  SourceOptions,
} from "./controller-builder.ts";
export { TerminalError } from "./errors.ts";
export type { Events } from "./events.ts";
export { type CacheOptions, createOperator, type Operator, type OperatorOptions } from "./operator.ts";
export type { ReconcileContext, Reconciler, ReconcileResult } from "./reconciler.ts";
