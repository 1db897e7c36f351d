import { type Client, type KubeObject, labelValue } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import type { ChangeOptions } from "./bulk.ts";
import { editUnderLock } from "./patch.ts";

/** How far a maintenance has come on a node, as `<id>:<phase>`. It changes in one patch with the cordon. */
export const progressAnnotation = "kubeloom.dev/maintenance";

export function progressOf({ metadata }: KubeObject): { id?: string; phase?: string } {
  const [id, phase] = labelValue(metadata.annotations, progressAnnotation)?.split(":") ?? [];
  return { id, phase };
}

export function setUnschedulable(
  client: Client,
  { name, unschedulable }: { name: string; unschedulable: boolean },
  options: ChangeOptions,
): Promise<"changed" | "unchanged"> {
  function edit(node: Node) {
    if ((node.spec?.unschedulable ?? false) === unschedulable) return undefined;
    const spec = { unschedulable };
    // The maintenance's own cordon is over. If its claim stayed, its next run would lift someone else's.
    const claimed = progressOf(node).phase === "cordoned";
    return claimed ? { spec, metadata: { annotations: { [progressAnnotation]: null } } } : { spec };
  }
  return editUnderLock(client, { resource: Node, name, edit }, options);
}
