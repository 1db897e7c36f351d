import { keyOf, setCondition } from "@kubeloom/api";
import type { ReconcileContext } from "@kubeloom/runtime";
import { clip, sample, writeStatus } from "../status.ts";
import type { Standing } from "./apply-policy.ts";
import { NodePolicy } from "./node-policy.ts";

const limit = 20;

export interface Outcome {
  readonly reason: string;
  readonly message: string;
  /** Left out when no node was looked at, so that the last figures stay. */
  readonly figures?: NodePolicy["status"];
}

function nodeSample(problems: ReadonlyMap<string, string>) {
  return sample([...problems], { limit, nameOf: ([node]) => node }, ([node, message]) => ({
    node,
    message: clip(message),
  }));
}

function summary({ count, items: [first] }: ReturnType<typeof nodeSample>): string {
  return `${first?.node}: ${first?.message}${count > 1 ? ` (and ${count - 1} more)` : ""}`;
}

/** `missing` holds the pool's provider ids that no node has, and is absent if there is no pool. */
export function outcomeOf(
  policy: NodePolicy,
  standing: Standing,
  missing: readonly string[] | undefined,
): Outcome {
  const { machinePool } = policy.spec;
  const figures = {
    matchingNodes: standing.matching.size,
    failed: nodeSample(standing.failed),
    conflicts: nodeSample(standing.conflicts),
    missingProviderIDs: missing && sample(missing, { limit, nameOf: String }, (id) => clip(id, 512)),
  };
  const outcome = (reason: string, message: string) => ({ reason, message, figures });
  if (figures.failed.count > 0) return outcome("NodesFailed", summary(figures.failed));
  if (figures.conflicts.count > 0) return outcome("Conflict", summary(figures.conflicts));
  if (machinePool && !missing)
    return outcome("PoolNotFound", `there is no MachinePool ${keyOf(machinePool)}`);
  if (missing?.length) {
    return outcome("PoolNodesMissing", `${missing.length} of the pool's provider ids have no node here`);
  }
  return outcome("Applied", "every matching node is as the policy asks");
}

export async function reportOutcome(
  policy: NodePolicy,
  { reason, message, figures }: Outcome,
  context: ReconcileContext,
) {
  const observedGeneration = policy.metadata.generation;
  const ready = reason === "Applied";
  const condition = {
    type: "Ready",
    status: ready ? "True" : "False",
    reason,
    message,
    observedGeneration,
  } as const;
  const conditions = setCondition(policy.status?.conditions, condition, new Date());
  const status = { ...(figures ?? policy.status), observedGeneration, conditions };
  const wrote = await writeStatus(NodePolicy, { object: policy, status }, context);
  if (wrote && !ready) await context.events.warning(reason, message);
}
