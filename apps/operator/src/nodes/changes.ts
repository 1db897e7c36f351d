import { jsonEquals } from "@kubeloom/api";
import type { MachinePool } from "@kubeloom/api/cluster-api";
import type { Node } from "@kubeloom/api/core";
import type { Cache } from "@kubeloom/runtime";
import { ChangeLog } from "./change-log.ts";

const readOfNode = ({ metadata, spec }: Node) => [
  metadata.uid,
  metadata.labels,
  metadata.annotations,
  spec?.providerID,
  spec?.taints,
];
const readOfPool = ({ metadata, spec }: MachinePool) => [metadata.labels, spec?.providerIDList];

/** Whether an update touches anything that policies read. A heartbeat does not. */
export const nodeDiffers = (a: Node, b: Node) => !jsonEquals(readOfNode(a), readOfNode(b));
export const poolDiffers = (a: MachinePool, b: MachinePool) => !jsonEquals(readOfPool(a), readOfPool(b));

/** Logs each node for which a policy's verdict may have changed. */
export function logChanges(nodes: Cache<Node, "spec.providerID">, pools: Cache<MachinePool>): ChangeLog {
  const log = new ChangeLog();
  const addHolders = (ids: readonly (string | undefined)[]) => {
    // Before the first sync no policy has run, and the cache cannot be read.
    if (!nodes.status.hasSynced) return;
    for (const id of new Set(ids))
      for (const node of nodes.by("spec.providerID", id)) log.add(node.metadata.name);
  };
  nodes.subscribe((change) => {
    const previous = change.type === "updated" ? change.previous : undefined;
    if (previous && !nodeDiffers(previous, change.object)) return;
    log.add(change.object.metadata.name);
    // A provider id counts only while a single node has it.
    const ids = [previous?.spec?.providerID, change.object.spec?.providerID];
    if (ids[0] !== ids[1]) addHolders(ids);
  });
  pools.subscribe((change) => {
    const previous = change.type === "updated" ? change.previous : undefined;
    if (previous && !poolDiffers(previous, change.object)) return;
    addHolders([previous, change.object].flatMap((pool) => pool?.spec?.providerIDList ?? []));
  });
  return log;
}
