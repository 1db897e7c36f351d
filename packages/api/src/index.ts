export type {
  Applied,
  ApplyOptions,
  Client,
  DeleteOptions,
  JsonPatchOperation,
  ListOptions,
  MergePatch,
  ModifyOptions,
  Page,
  Patch,
  RequestOptions,
  SelectOptions,
  ServedKind,
  WatchEvent,
  WatchOptions,
  WriteOptions,
  Writer,
} from "./client.ts";
export {
  type Condition,
  type ConditionStatus,
  conditionStatus,
  findCondition,
  formatTime,
  setCondition,
} from "./conditions.ts";
export { toCrd } from "./crd.ts";
export {
  ApiError,
  type ApiErrorReason,
  assertValid,
  type FieldProblem,
  isApiError,
  isValidationError,
  messageOf,
  type StatusCause,
  ValidationError,
} from "./errors.ts";
export { type FieldSelector, formatFieldSelector } from "./field-selector.ts";
export { labelKeyProblem, labelProblems, labelValue, labelValueProblem } from "./labels.ts";
export type { LogFields, Logger } from "./logger.ts";
export {
  compareNames,
  controllerOf,
  controllerReference,
  describeObject,
  type Frozen,
  groupOf,
  isRecord,
  jsonEquals,
  keyOf,
  type KubeObject,
  type Labels,
  type ObjectMeta,
  type OwnerReference,
  type Ref,
} from "./object.ts";
export { compareQuantities, type Quantity, quantityToNanos, quantityToNumber } from "./quantity.ts";
export type { Requirement } from "./requirement.ts";
export {
  defineResource,
  firstServed,
  type InputOf,
  isKind,
  type Manifest,
  metadataOnly,
  type ObjectOf,
  type PartialObject,
  type PrinterColumn,
  type Resource,
  resourceName,
  type Scope,
  typed,
  type TypedManifest,
  type TypedObject,
} from "./resource.ts";
export {
  formatSelector,
  labelMatcher,
  type LabelSelector,
  parseSelector,
  type Selector,
  selectorProblems,
} from "./selector.ts";
export { validateObject } from "./validate.ts";
