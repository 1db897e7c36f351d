import { keyOf } from "@kubeloom/api";
import type { FilterReason } from "./plan.ts";

export type PodState =
  /** A filter leaves it on the node. */
  | { readonly state: "skipped"; readonly reason: FilterReason }
  /** A filter forbids the drain. */
  | { readonly state: "blocked"; readonly reason: FilterReason }
  /** It has to go, but another pod blocks the drain or comes earlier in the order. */
  | { readonly state: "queued" }
  /** This pass has evicted it. It may take its grace period to go. */
  | { readonly state: "evicted" }
  /** It was on its way out before this pass. */
  | { readonly state: "terminating" }
  /** `held`: its eviction was refused for now, as by a budget. `failed`: refused in a way that waiting does not mend. */
  | {
      readonly state: "held" | "failed";
      readonly message: string;
      /** The PodDisruptionBudgets in the way, by name. */
      readonly budgets: readonly string[];
      readonly retryAfterMs?: number;
    };

export type PodStatus = PodState & {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly warnings: readonly FilterReason[];
};

/** What one pass over a node found and did. */
export interface DrainStatus {
  readonly node: string;
  /** Whether the list with which this pass began had no pod that must go. */
  readonly drained: boolean;
  readonly pods: readonly PodStatus[];
}

const filterTexts: Record<FilterReason, string> = {
  terminating: "has been terminating for too long to wait for",
  daemonSet: "belongs to a DaemonSet",
  orphanedDaemonSet: "belongs to a DaemonSet that no longer exists",
  mirror: "mirrors a static pod",
  emptyDir: "has data in an emptyDir volume",
  unmanaged: "has no controller to replace it",
};

/** Why a filter objects to a pod, as the rest of a sentence that begins with the pod. */
export function describeFilter(reason: FilterReason): string {
  return filterTexts[reason];
}

/** One sentence on a pod's part in a drain. */
export function describePod(pod: PodStatus): string {
  const subject = `pod ${keyOf(pod)}`;
  switch (pod.state) {
    case "skipped":
    case "blocked":
      return `${subject} ${describeFilter(pod.reason)}`;
    case "queued":
      return `${subject} awaits its turn`;
    case "evicted":
    case "terminating":
      return `${subject} is terminating`;
    case "held":
    case "failed":
      return `${subject} cannot go: ${pod.message}`;
  }
}

export type DrainErrorReason =
  /** A filter forbids the drain. */
  | "Blocked"
  | "EvictionFailed"
  /** New pods keep arriving, as those do that tolerate a cordon. */
  | "PodsKeepLanding"
  /** Someone has made the node schedulable again. */
  | "Uncordoned"
  | "Timeout"
  | "Aborted";

const headlines: Record<DrainErrorReason, string> = {
  Blocked: "pods block the drain",
  EvictionFailed: "an eviction was refused",
  PodsKeepLanding: "new pods keep landing on the cordoned node",
  Uncordoned: "the node was uncordoned during the drain",
  Timeout: "the drain ran out of time",
  Aborted: "the drain was stopped",
};

const podsShown = 5;
const worstFirst = ["blocked", "failed", "held", "terminating", "evicted"] as const;

/** A node was not drained. */
export class DrainError extends Error {
  override readonly name = "DrainError";
  readonly reason: DrainErrorReason;
  /** The last pass, with every pod that was still there. */
  readonly status: DrainStatus;

  constructor(reason: DrainErrorReason, status: DrainStatus) {
    const pods = worstFirst.flatMap((state) => status.pods.filter((pod) => pod.state === state));
    const lines = pods.slice(0, podsShown).map(describePod);
    if (pods.length > podsShown) lines.push(`and ${pods.length - podsShown} more`);
    super(lines.length > 0 ? `${headlines[reason]}: ${lines.join("; ")}` : headlines[reason]);
    this.reason = reason;
    this.status = status;
  }
}

export function isDrainError(error: unknown): error is DrainError {
  return error instanceof Error && error.name === "DrainError";
}
