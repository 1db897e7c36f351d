import {
  assertValid,
  type Client,
  type Labels,
  type MergePatch,
  type PartialObject,
  type RequestOptions,
} from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import { type BulkOptions, type BulkReport, forEachNode, nameOf, type NodeRef } from "./bulk.ts";
import { changeKeys, type KeyOptions } from "./change-keys.ts";
import { setUnschedulable } from "./cordon.ts";
import { drainNodes, drainOnce, type DrainOptions } from "./drain/drain.ts";
import type { DrainPassOptions } from "./drain/pass.ts";
import type { DrainStatus } from "./drain/status.ts";
import { findMetadata, findNodes, type MetadataQuery, type NodeQuery } from "./find.ts";
import type { KeyChange, Section } from "./key-change.ts";
import { maintainNodes, type MaintenanceOptions, type MaintenanceStep } from "./maintenance.ts";
import { editUnderLock } from "./patch.ts";
import {
  planTaints,
  sameTaints,
  type Taint,
  type TaintChange,
  taintChangeProblems,
  type TaintMatch,
  type TaintRules,
} from "./taints.ts";
import { waitForNodes, type WaitOptions } from "./wait.ts";

export type TaintOptions = BulkOptions & TaintRules;

type Nodes = readonly NodeRef[];

/** Every call that takes nodes checks its input before the first write, and throws a `BulkError` if any node fails. */
export interface NodeManager {
  /** The node as it is now, or `undefined` if there is none. */
  get(node: NodeRef, options?: RequestOptions): Promise<Node | undefined>;
  find(query: NodeQuery, options?: RequestOptions): Promise<Node[]>;
  /** Like `find`, with far less to transfer. The result is all that the bulk calls need. */
  findMetadata(query: MetadataQuery, options?: RequestOptions): Promise<PartialObject[]>;
  /** The nodes whose `kubernetes.io/os` label has this value. */
  withOS(os: string, options?: RequestOptions): Promise<Node[]>;
  /** Resolves, with the nodes, once all of them exist and meet the condition at the same time. */
  waitFor(nodes: Nodes, condition: (node: Node) => boolean, options?: WaitOptions): Promise<Node[]>;

  addLabels(nodes: Nodes, labels: Labels, options?: KeyOptions): Promise<BulkReport>;
  removeLabels(nodes: Nodes, keys: readonly string[], options?: KeyOptions): Promise<BulkReport>;
  /** Sets and removes labels in one patch for each node. */
  changeLabels(nodes: Nodes, change: KeyChange, options?: KeyOptions): Promise<BulkReport>;

  addAnnotations(nodes: Nodes, annotations: Labels, options?: KeyOptions): Promise<BulkReport>;
  removeAnnotations(nodes: Nodes, keys: readonly string[], options?: KeyOptions): Promise<BulkReport>;
  changeAnnotations(nodes: Nodes, change: KeyChange, options?: KeyOptions): Promise<BulkReport>;

  addTaints(nodes: Nodes, taints: readonly Taint[], options?: TaintOptions): Promise<BulkReport>;
  removeTaints(nodes: Nodes, taints: readonly TaintMatch[], options?: TaintOptions): Promise<BulkReport>;
  /** Reads each node and patches it under a lock, so that another writer's taint is never lost or revived. */
  changeTaints(nodes: Nodes, change: TaintChange, options?: TaintOptions): Promise<BulkReport>;

  cordon(nodes: Nodes, options?: BulkOptions): Promise<BulkReport>;
  uncordon(nodes: Nodes, options?: BulkOptions): Promise<BulkReport>;

  /** Cordons all the nodes, then evicts the pods of each and waits until they have gone. */
  drain(nodes: Nodes, options?: DrainOptions): Promise<BulkReport>;
  /** Cordons a node and makes one pass over its pods, without waiting. Repeat it until `drained` is true. */
  drainOnce(node: NodeRef, options?: DrainPassOptions): Promise<DrainStatus>;
  /** Takes the nodes in turn: cordon, drain, `step`, uncordon. After a failure it starts on no further node. */
  maintain(nodes: Nodes, step: MaintenanceStep, options: MaintenanceOptions): Promise<BulkReport>;

  /**
   * Applies the patch that `edit` makes from each node, if it makes one, and only if the node is still
   * as `edit` saw it. Otherwise it reads the node and asks again, so `edit` must be safe to repeat.
   * A whole Node that is passed in is what `edit` sees first: if it makes no patch from that, the node is
   * `unchanged` without being read. Pass a name where the copy may be outdated.
   */
  edit(
    nodes: readonly (string | Node)[],
    edit: (node: Node) => MergePatch<Node> | undefined,
    options?: BulkOptions,
  ): Promise<BulkReport>;
}

export function createNodeManager(client: Client): NodeManager {
  const keys = (section: Section) => (nodes: Nodes, change: KeyChange, options?: KeyOptions) =>
    changeKeys(client, { nodes, section, change }, options);
  const changeLabels = keys("labels");
  const changeAnnotations = keys("annotations");

  const schedule =
    (unschedulable: boolean) =>
    (nodes: Nodes, options: BulkOptions = {}) =>
      forEachNode(
        nodes,
        (node) => setUnschedulable(client, { name: nameOf(node), unschedulable }, options),
        options,
      );

  async function changeTaints(nodes: Nodes, change: TaintChange, options: TaintOptions = {}) {
    assertValid("the change of taints", taintChangeProblems(change));
    const edit = ({ spec }: Node) => {
      const current = spec?.taints ?? [];
      const taints = planTaints(current, change, options);
      return sameTaints(current, taints) ? undefined : { spec: { taints } };
    };
    // The caller's copy is never used: one that lacks the taints would have the patch erase them.
    const apply = (node: NodeRef) =>
      editUnderLock(client, { resource: Node, name: nameOf(node), edit }, options);
    return forEachNode(nodes, apply, options);
  }

  return {
    get: (node, options) => client.get(Node, { name: nameOf(node) }, options),
    find: (query, options) => findNodes(client, query, options),
    findMetadata: (query, options) => findMetadata(client, query, options),
    withOS: (os, options) => findNodes(client, { os }, options),
    waitFor: (nodes, condition, options) => waitForNodes(client, { nodes, condition }, options),

    addLabels: (nodes, set, options) => changeLabels(nodes, { set }, options),
    removeLabels: (nodes, remove, options) => changeLabels(nodes, { remove }, options),
    changeLabels,
    addAnnotations: (nodes, set, options) => changeAnnotations(nodes, { set }, options),
    removeAnnotations: (nodes, remove, options) => changeAnnotations(nodes, { remove }, options),
    changeAnnotations,
    addTaints: (nodes, add, options) => changeTaints(nodes, { add }, options),
    removeTaints: (nodes, remove, options) => changeTaints(nodes, { remove }, options),
    changeTaints,

    cordon: schedule(true),
    uncordon: schedule(false),
    drain: (nodes, options) => drainNodes(client, nodes, options),
    drainOnce: (node, options) => drainOnce(client, node, options),
    maintain: (nodes, step, options) => maintainNodes(client, { nodes, step }, options),

    edit(nodes, edit, options = {}) {
      const apply = (node: string | Node) => {
        const copy = typeof node !== "string" && node.kind === "Node" ? node : undefined;
        return editUnderLock(client, { resource: Node, name: nameOf(node), copy, edit }, options);
      };
      return forEachNode(nodes, apply, options);
    },
  };
}
