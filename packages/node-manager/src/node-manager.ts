import {
  assertValid,
  type Client,
  isApiError,
  labelKeyProblem,
  labelProblems,
  type Labels,
  type MergePatch,
  metadataOnly,
  type RequestOptions,
} from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import { type BulkOptions, type BulkReport, forEachNode, nameOf, type NodeRef } from "./bulk.ts";

export interface NodeManager {
  /** The node as it is now, or `undefined` if there is none. */
  get(node: NodeRef, options?: RequestOptions): Promise<Node | undefined>;
  /** The nodes whose `kubernetes.io/os` label has this value. */
  withOS(os: string, options?: RequestOptions): Promise<Node[]>;
  /** Sets labels, overwriting other values. One merge patch for each node, with no read first. */
  addLabels(nodes: readonly NodeRef[], labels: Labels, options?: BulkOptions): Promise<BulkReport>;
  /** Removes labels; one that is absent is fine. One merge patch for each node, with no read first. */
  removeLabels(
    nodes: readonly NodeRef[],
    keys: readonly string[],
    options?: BulkOptions,
  ): Promise<BulkReport>;
  /**
   * Applies the patch that `edit` makes from each node, if it makes one, and only if the node is still
   * as `edit` saw it. Otherwise it reads the node and asks again, so `edit` must be safe to repeat.
   */
  edit(
    nodes: readonly Node[],
    edit: (node: Node) => MergePatch<Node> | undefined,
    options?: BulkOptions,
  ): Promise<BulkReport>;
}

export const osLabel = "kubernetes.io/os";
const NodeMetadata = metadataOnly(Node);
const editAttempts = 8;

export function createNodeManager(client: Client): NodeManager {
  const get: NodeManager["get"] = (node, options) => client.get(Node, { name: nameOf(node) }, options);

  const patch = (node: NodeRef, body: object, { signal, timeoutMs, dryRun }: BulkOptions) =>
    client.patch(
      NodeMetadata,
      { name: nameOf(node) },
      { type: "merge", body },
      { signal, timeoutMs, dryRun },
    );

  function patchLabels(
    nodes: readonly NodeRef[],
    labels: Record<string, string | null>,
    options: BulkOptions,
  ) {
    // Built from the request alone: comparing with the caller's copy could skip a change that is needed.
    const body = { metadata: { labels } };
    const change = async (node: NodeRef) => {
      const { metadata } = await patch(node, body, options);
      return typeof node === "string" || metadata.resourceVersion !== node.metadata.resourceVersion;
    };
    return forEachNode(nodes, change, options);
  }

  return {
    get,
    withOS: (os, options) => client.list(Node, { ...options, labels: { matchLabels: { [osLabel]: os } } }),

    async addLabels(nodes, labels, options = {}) {
      assertValid("the label change", labelProblems(labels ?? null, "labels"));
      return patchLabels(nodes, labels, options);
    },

    async removeLabels(nodes, keys, options = {}) {
      const problems = keys.flatMap((key, i) => {
        const message = labelKeyProblem(key);
        return message ? [{ field: `keys[${i}]`, message }] : [];
      });
      assertValid("the label change", problems);
      return patchLabels(nodes, Object.fromEntries(keys.map((key) => [key, null])), options);
    },

    edit(nodes, edit, options = {}) {
      async function change(node: Node, attempt = 1): Promise<boolean> {
        const body = edit(node);
        if (!body) return false;
        try {
          const { resourceVersion } = node.metadata;
          await patch(node, { ...body, metadata: { ...body.metadata, resourceVersion } }, options);
          return true;
        } catch (error) {
          const current =
            attempt < editAttempts && isApiError(error, "Conflict") && (await get(node, options));
          if (!current) throw error;
          return change(current, attempt + 1);
        }
      }
      return forEachNode(nodes, change, options);
    },
  };
}
