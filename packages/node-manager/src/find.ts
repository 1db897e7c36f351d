import {
  assertValid,
  type Client,
  conditionStatus,
  type FieldSelector,
  type KubeObject,
  parseSelector,
  type PartialObject,
  type RequestOptions,
  type Resource,
  type Selector,
} from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import pMap from "p-map";
import { defaultConcurrency, distinctNodes, problemAt } from "./bulk.ts";
import { NodeMetadata } from "./patch.ts";

export const osLabel = "kubernetes.io/os";
export const archLabel = "kubernetes.io/arch";

/** The criteria that need no more than a node's metadata. A node must meet all that are given. */
export interface MetadataQuery {
  /** Needed when nothing else is given, so that a criterion left empty by mistake never selects every node. */
  readonly all?: boolean;
  /** A name that no node has is left out of the result. */
  readonly names?: readonly string[];
  readonly os?: string;
  readonly arch?: string;
  readonly labels?: Selector;
  readonly fields?: FieldSelector;
}

export interface NodeQuery extends MetadataQuery {
  /** Whether the `Ready` condition is `True`. */
  readonly ready?: boolean;
  /** Compared exactly. */
  readonly providerID?: string;
}

export function isReady(node: Node): boolean {
  return conditionStatus(node.status?.conditions, "Ready") === "True";
}

/** The nodes that meet the criteria that the server can check. */
async function listNodes<T extends KubeObject>(
  client: Client,
  { resource, query }: { resource: Resource<T>; query: MetadataQuery },
  { signal, timeoutMs }: RequestOptions = {},
): Promise<T[]> {
  const { all, names, os, arch, labels: selector = "", fields = {} } = query;
  const matchLabels = {
    ...(os !== undefined && { [osLabel]: os }),
    ...(arch !== undefined && { [archLabel]: arch }),
  };
  const labels = [...parseSelector(selector), ...parseSelector({ matchLabels })];
  const narrowed = names !== undefined || labels.length > 0 || Object.keys(fields).length > 0;
  assertValid("the node query", [
    ...problemAt("", !narrowed && all !== true && "is empty: pass all: true to select every node"),
    ...problemAt("os", os === "" && "must not be empty"),
    ...problemAt("arch", arch === "" && "must not be empty"),
  ]);

  // Kubernetes supports 5,000 nodes, and their metadata is small enough for one round trip.
  const form = resource.metadataOnly ? { managedFields: false, pageSize: 5000 } : {};
  const list = (more: FieldSelector) =>
    client.list(resource, { labels, fields: { ...more, ...fields }, ...form, signal, timeoutMs });
  if (names === undefined) return list({});
  const byName = async (name: string) =>
    (await list({ "metadata.name": name })).filter(({ metadata }) => metadata.name === name);
  return (await pMap(distinctNodes(names).keys(), byName, { concurrency: defaultConcurrency })).flat();
}

/** A `NodeQuery` passes for a `MetadataQuery`, and ignoring its further criteria would select too many nodes. */
export async function findMetadata(
  client: Client,
  query: NodeQuery,
  options?: RequestOptions,
): Promise<PartialObject[]> {
  const needsWholeNodes = (query.ready ?? query.providerID) !== undefined;
  assertValid(
    "the node query",
    problemAt("", needsWholeNodes && "ready and providerID need find, not findMetadata"),
  );
  return listNodes(client, { resource: NodeMetadata, query }, options);
}

export async function findNodes(client: Client, query: NodeQuery, options?: RequestOptions): Promise<Node[]> {
  const { ready, providerID } = query;
  const all = query.all === true || ready !== undefined || providerID !== undefined;
  const nodes = await listNodes(client, { resource: Node, query: { ...query, all } }, options);
  return nodes.filter(
    (node) =>
      (ready === undefined || isReady(node) === ready) &&
      (providerID === undefined || node.spec?.providerID === providerID),
  );
}
