export {
  BulkError,
  type BulkOptions,
  type BulkReport,
  isBulkError,
  type NodeRef,
  type NodeResult,
} from "./bulk.ts";
export { createNodeManager, type NodeManager, osLabel } from "./node-manager.ts";
export {
  type Claim,
  type Conflict,
  type OwnedChange,
  type Ownership,
  ownershipAnnotation,
  planOwnedChange,
  readOwnership,
  unownedLabels,
} from "./ownership.ts";
