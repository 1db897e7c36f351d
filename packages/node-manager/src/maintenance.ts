import { assertValid, type Client, isApiError, labelValueProblem } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import {
  type BulkOptions,
  type BulkReport,
  conclude,
  distinctNodes,
  forEachNode,
  type NodeRef,
  problemAt,
} from "./bulk.ts";
import { progressAnnotation, progressOf } from "./cordon.ts";
import { emptyNode, type EmptyOptions } from "./drain/empty-node.ts";
import { checkDrainOptions, type KnownDaemonSets } from "./drain/pass.ts";
import { NodeError } from "./node-error.ts";
import { editUnderLock, NodeMetadata } from "./patch.ts";

/** `cordoned`: the maintenance did that, and will undo it. `found-cordoned`: the node was so beforehand. */
type Phase = "cordoned" | "found-cordoned" | "done";

export interface MaintenanceOptions extends EmptyOptions, Omit<BulkOptions, "timeoutMs"> {
  /** Names the job, such as `kernel-6.12`. A run skips the nodes that a run with this id has finished. */
  readonly id: string;
}

/** The work on one drained node. A run that is killed may repeat it, so it must be safe to repeat. */
export type MaintenanceStep = (node: string, context: { readonly signal?: AbortSignal }) => unknown;

function mark(id: string, phase: Phase) {
  return { annotations: { [progressAnnotation]: `${id}:${phase}` } };
}

/** The patch that takes a node out of service, or nothing if this job has done that already. */
function begin(node: Node, id: string) {
  if (!node.spec?.unschedulable) return { metadata: mark(id, "cordoned"), spec: { unschedulable: true } };
  const progress = progressOf(node);
  if (progress.id === undefined || progress.phase === "done") return { metadata: mark(id, "found-cordoned") };
  if (progress.id === id) return undefined;
  const remedy = `finish that, or remove the annotation ${progressAnnotation}`;
  throw new NodeError("UnderMaintenance", `maintenance ${progress.id} has it cordoned: ${remedy}`);
}

function finish(node: Node, id: string) {
  const progress = progressOf(node);
  const ours = progress.id === id && progress.phase === "cordoned";
  return { metadata: mark(id, "done"), ...(ours && { spec: { unschedulable: false } }) };
}

/** How far earlier runs of this job have come, by node. */
async function readPhases(client: Client, { id, signal }: MaintenanceOptions) {
  const phases = new Map<string, string | undefined>();
  for (const node of await client.list(NodeMetadata, { signal, managedFields: false })) {
    const progress = progressOf(node);
    if (progress.id === id) phases.set(node.metadata.name, progress.phase);
  }
  return phases;
}

export async function maintainNodes(
  client: Client,
  { nodes, step }: { nodes: readonly NodeRef[]; step: MaintenanceStep },
  options: MaintenanceOptions,
): Promise<BulkReport> {
  checkDrainOptions(options);
  const { id, signal, dryRun, concurrency = 1 } = options;
  assertValid("the maintenance", [
    ...problemAt("id", id === "" ? "must not be empty" : labelValueProblem(id)),
    ...problemAt("step", typeof step !== "function" && "must be a function"),
  ]);
  const selection = distinctNodes(nodes);
  const names = [...selection.keys()];
  const phases = await readPhases(client, options);
  for (const [name, phase] of phases) {
    // A step can change what a node was selected by. Going on would leave it out of service and call the job done.
    if (phase !== "cordoned" || selection.has(name)) continue;
    if ((await client.get(Node, { name }, { signal }))?.spec?.unschedulable) {
      const remedy = `select it too, uncordon it, or remove its annotation ${progressAnnotation}`;
      throw new NodeError("UnderMaintenance", `maintenance ${id} has left ${name} cordoned: ${remedy}`);
    }
  }

  const known: KnownDaemonSets = new Set();
  const update = (name: string, edit: typeof begin | typeof finish) =>
    editUnderLock(client, { resource: Node, name, edit: (node) => edit(node, id) }, { signal, dryRun });
  let failed = false;

  async function maintain(node: string) {
    if (phases.get(node) === "done") return "unchanged";
    if (failed) return "not-tried";
    try {
      await update(node, begin);
      await emptyNode(client, { node, known }, options);
      if (dryRun) return "changed";
      await step(node, { signal });
      await update(node, finish).catch((error: unknown) => {
        // The step may have been to retire the node.
        if (!isApiError(error, "NotFound")) throw error;
      });
      return "changed";
    } catch (error) {
      failed = true;
      throw error;
    }
  }

  // Nodes that an earlier run left cordoned go first, or more than `concurrency` would be out of service.
  const turns = names.toSorted((a, b) => Number(phases.has(b)) - Number(phases.has(a)));
  const { results } = await forEachNode(turns, maintain, { ...options, concurrency, onFailure: "return" });
  const byName = new Map(results.map((result) => [result.name, result]));
  return conclude(
    names.flatMap((name) => byName.get(name) ?? []),
    options,
  );
}
