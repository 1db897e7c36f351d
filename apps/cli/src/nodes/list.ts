import { conditionStatus, labelValue } from "@kubeloom/api";
import type { Node } from "@kubeloom/api/core";
import { archLabel, createNodeManager, osLabel } from "@kubeloom/node-manager";
import { connectTo } from "../cluster-options.ts";
import { note, print, printable, table } from "../output.ts";
import type { SelectionFlags } from "./flags.ts";
import { findByFlags, hasSelection, nodeNames } from "./selection.ts";

export interface ListFlags extends SelectionFlags {
  readonly ready?: boolean;
  readonly notReady?: boolean;
  readonly providerId?: string;
  readonly showLabels?: boolean;
}

const readiness = { True: "Ready", False: "NotReady", Unknown: "Unknown" };

function row({ metadata: { name, labels = {} }, spec, status }: Node, showLabels: boolean | undefined) {
  const ready = readiness[conditionStatus(status?.conditions, "Ready")];
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return [
    name,
    spec?.unschedulable ? `${ready},SchedulingDisabled` : ready,
    labelValue(labels, osLabel),
    labelValue(labels, archLabel),
    status?.nodeInfo?.kubeletVersion,
    spec?.taints?.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ""}:${effect}`).join(),
    ...(showLabels ? [pairs.join()] : []),
  ];
}

export async function list(words: readonly string[], flags: ListFlags): Promise<void> {
  const names = words.length > 0 ? nodeNames(words) : undefined;
  const { output, showLabels, providerId: providerID } = flags;
  const ready = flags.notReady ? false : flags.ready;
  using client = await connectTo(flags);
  const manager = createNodeManager(client);
  const nodes = await findByFlags(flags, (query) => manager.find({ ...query, names, ready, providerID }));

  if (output === "json") {
    const items = nodes.map((node) => ({
      ...node,
      metadata: { ...node.metadata, managedFields: undefined },
    }));
    print(JSON.stringify({ apiVersion: "v1", kind: "List", items }, null, 2));
  } else if (output === "name") {
    for (const { metadata } of nodes) print(printable(`node/${metadata.name}`));
  } else if (nodes.length > 0) {
    const head = ["NAME", "STATUS", "OS", "ARCH", "VERSION", "TAINTS", ...(showLabels ? ["LABELS"] : [])];
    print(
      table(
        head,
        nodes.map((node) => row(node, showLabels)),
      ),
    );
  } else if (!names) note("no nodes match");

  const found = new Set(nodes.map(({ metadata }) => metadata.name));
  const missing = names?.filter((name) => !found.has(name)) ?? [];
  const narrowed = hasSelection(flags) || (ready ?? providerID) !== undefined;
  if (missing.length > 0)
    throw new Error(`there is no ${narrowed ? "matching " : ""}node ${missing.join(", ")}`);
}
