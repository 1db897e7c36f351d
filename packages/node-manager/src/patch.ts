import { setTimeout as sleep } from "node:timers/promises";
import {
  ApiError,
  type Client,
  isApiError,
  type KubeObject,
  type MergePatch,
  metadataOnly,
  type Ref,
  type Resource,
} from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import type { ChangeOptions } from "./bulk.ts";

export const NodeMetadata = /* @__PURE__ */ metadataOnly(Node);

/** Each conflict means that another writer has succeeded, so this many writers can race and all get through. */
const attempts = 50;
const longestPauseMs = 250;

/** Sends one merge patch, and returns the node's version after it. A dry run has none to tell. */
export async function patchNode(
  client: Client,
  { name, body }: { name: string; body: object },
  { signal, timeoutMs, dryRun }: ChangeOptions,
): Promise<string | undefined> {
  if (dryRun === "client") return undefined;
  const patch = { type: "merge", body } as const;
  const { metadata } = await client.patch(NodeMetadata, { name }, patch, { signal, timeoutMs, dryRun });
  return dryRun ? undefined : metadata.resourceVersion;
}

/** Sends a patch that holds only if the node is still as `seen`, and fails with `Conflict` otherwise. */
export async function patchIfUnchanged(
  client: Client,
  { seen, body }: { seen: Pick<KubeObject, "metadata">; body: MergePatch<Node> },
  options: ChangeOptions,
): Promise<"changed" | "unchanged"> {
  const { name, resourceVersion } = seen.metadata;
  const guarded = { ...body, metadata: { ...body.metadata, resourceVersion } };
  const after = await patchNode(client, { name, body: guarded }, options);
  return after === resourceVersion ? "unchanged" : "changed";
}

export interface LockedEdit<T extends KubeObject, Copy> {
  /** How much of the node `edit` needs: all of it, or its metadata. */
  readonly resource: Resource<T>;
  readonly name: string;
  /** A copy to try first, which saves a read if it is current. */
  readonly copy?: Copy;
  readonly edit: (node: NoInfer<T | Copy>) => MergePatch<Node> | undefined;
}

/** Reads, edits and patches under an optimistic lock, and starts again whenever another writer was first. */
export async function editUnderLock<T extends KubeObject, Copy extends Pick<KubeObject, "metadata"> = T>(
  client: Client,
  { resource, name, copy, edit }: LockedEdit<T, Copy>,
  options: ChangeOptions,
): Promise<"changed" | "unchanged"> {
  const { signal, timeoutMs } = options;
  // Nodes are cluster-scoped, which the compiler cannot tell from `T`.
  const ref = { name } as Ref<T>;
  for (let attempt = 1; ; attempt++) {
    const seen =
      attempt === 1 && copy?.metadata.resourceVersion
        ? copy
        : await client.get(resource, ref, { signal, timeoutMs });
    if (!seen) throw new ApiError(`there is no node ${name}`, { reason: "NotFound", code: 404 });
    const body = edit(seen);
    if (!body) return "unchanged";
    try {
      return await patchIfUnchanged(client, { seen, body }, options);
    } catch (error) {
      if (attempt === attempts || !isApiError(error, "Conflict")) throw error;
    }
    if (seen !== copy) await sleep(Math.random() * Math.min(5 * 2 ** attempt, longestPauseMs), 0, { signal });
  }
}
