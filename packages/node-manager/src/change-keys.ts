import { assertValid, type Client, isApiError, type PartialObject } from "@kubeloom/api";
import {
  type BulkOptions,
  type BulkReport,
  forEachNode,
  nameOf,
  type NodeRef,
  type Success,
} from "./bulk.ts";
import {
  changesKeys,
  type KeyChange,
  keyChangeProblems,
  keyEdits,
  overwrittenKeys,
  type Section,
} from "./key-change.ts";
import { NodeError } from "./node-error.ts";
import { editUnderLock, NodeMetadata, patchIfUnchanged, patchNode } from "./patch.ts";

export interface KeyOptions extends BulkOptions {
  /** `false` fails a node on which a key has another value. That check is made under a lock. Default: true. */
  readonly overwrite?: boolean;
  /** Read a node where that is needed to tell `changed` from `unchanged`, so that none is `applied`. */
  readonly exact?: boolean;
}

/** Changes the labels or the annotations of nodes. No decision rests on a copy that the server has not confirmed. */
export async function changeKeys(
  client: Client,
  { nodes, section, change }: { nodes: readonly NodeRef[]; section: Section; change: KeyChange },
  options: KeyOptions = {},
): Promise<BulkReport> {
  assertValid(`the change of ${section}`, keyChangeProblems(section, change));
  const { overwrite = true, exact = false, dryRun } = options;
  const body = { metadata: { [section]: keyEdits(change) } };

  async function withoutReading(node: NodeRef): Promise<Success> {
    if (typeof node !== "string" && node.metadata.resourceVersion) {
      try {
        return await patchIfUnchanged(client, { seen: node, body }, options);
      } catch (error) {
        if (!isApiError(error, "Conflict")) throw error;
      }
    }
    await patchNode(client, { name: nameOf(node), body }, options);
    return "applied";
  }

  type Seen = Pick<PartialObject, "metadata">;
  const refused = ({ metadata }: Seen) =>
    overwrite ? [] : overwrittenKeys(section, metadata[section], change);
  const differs = ({ metadata }: Seen) => changesKeys(metadata[section], change);

  function edit(node: Seen) {
    const taken = refused(node).map(
      (key) => `${key} is already ${JSON.stringify(node.metadata[section]?.[key])}`,
    );
    if (taken.length > 0) throw new NodeError("AlreadyExists", `${taken.join(", ")}, and overwrite is off`);
    return differs(node) ? body : undefined;
  }

  function underLock(node: NodeRef): Promise<Success> {
    // Only a patch has the server confirm a copy, so one that calls for none is read again.
    const copy = typeof node !== "string" && differs(node) && refused(node).length === 0 ? node : undefined;
    return editUnderLock(client, { resource: NodeMetadata, name: nameOf(node), copy, edit }, options);
  }

  return forEachNode(nodes, overwrite && !exact && !dryRun ? withoutReading : underLock, options);
}
