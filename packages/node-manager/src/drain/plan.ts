import { controllerOf, keyOf, labelValue } from "@kubeloom/api";
import type { Pod } from "@kubeloom/api/core";

/** kubectl's flags of the same names. All are off by default. */
export interface DrainFilters {
  /** Also evict pods that have no controller, and those of a DaemonSet that no longer exists. */
  readonly force?: boolean;
  /** Leave DaemonSet pods on the node. Otherwise they block the drain. */
  readonly ignoreDaemonSets?: boolean;
  /** Also evict pods with an `emptyDir` volume, whose data is then lost. */
  readonly deleteEmptyDirData?: boolean;
  /** If above 0, ignore a pod whose `deletionTimestamp` is more than this many seconds past. */
  readonly skipWaitForDeleteTimeoutSeconds?: number;
}

export interface DrainFacts {
  /** The DaemonSets that exist, as `namespace/name`. */
  readonly daemonSets: ReadonlySet<string>;
  readonly now: Date;
}

export type FilterReason =
  "terminating" | "daemonSet" | "orphanedDaemonSet" | "mirror" | "emptyDir" | "unmanaged";

export type PodPlan = {
  readonly pod: Pod;
  /** The objections that an option has overruled. */
  readonly warnings: readonly FilterReason[];
} & (
  | { readonly action: "evict"; readonly reason?: undefined }
  | { readonly action: "skip" | "block"; readonly reason: FilterReason }
);

function isFinished({ status }: Pod): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}

/** The DaemonSet whose existence decides about this pod, if there is one. */
export function daemonSetOf(pod: Pod): { namespace: string; name: string } | undefined {
  const owner = controllerOf(pod);
  if (owner?.kind !== "DaemonSet" || owner.apiVersion !== "apps/v1" || isFinished(pod)) return undefined;
  return { namespace: pod.metadata.namespace, name: owner.name };
}

function isOverdue({ metadata: { deletionTimestamp } }: Pod, seconds: number, now: Date): boolean {
  if (seconds <= 0 || !deletionTimestamp) return false;
  return Math.trunc((now.getTime() - Date.parse(deletionTimestamp)) / 1000) > seconds;
}

function planPod(pod: Pod, { daemonSets, now }: DrainFacts, filters: DrainFilters): PodPlan {
  const warnings: FilterReason[] = [];
  const stays = (action: "skip" | "block", reason: FilterReason) => ({ pod, action, reason, warnings });

  if (isOverdue(pod, filters.skipWaitForDeleteTimeoutSeconds ?? 0, now)) return stays("skip", "terminating");

  const daemonSet = daemonSetOf(pod);
  if (daemonSet && daemonSets.has(keyOf(daemonSet))) {
    if (!filters.ignoreDaemonSets) return stays("block", "daemonSet");
    warnings.push("daemonSet");
    return stays("skip", "daemonSet");
  }
  if (daemonSet) {
    if (!filters.force) return stays("block", "orphanedDaemonSet");
    warnings.push("orphanedDaemonSet");
  }

  if (labelValue(pod.metadata.annotations, "kubernetes.io/config.mirror") !== undefined) {
    return stays("skip", "mirror");
  }
  if (!isFinished(pod) && pod.spec?.volumes?.some((volume) => volume.emptyDir)) {
    if (!filters.deleteEmptyDirData) return stays("block", "emptyDir");
    warnings.push("emptyDir");
  }
  if (!isFinished(pod) && !controllerOf(pod)) {
    if (!filters.force) return stays("block", "unmanaged");
    warnings.push("unmanaged");
  }
  return { pod, action: "evict", warnings };
}

/** What a drain does with each of a node's pods, by kubectl's filters. If any pod blocks, none is evicted. */
export function planDrain(pods: readonly Pod[], facts: DrainFacts, filters: DrainFilters = {}): PodPlan[] {
  return pods.map((pod) => planPod(pod, facts, filters));
}
