import { keyOf } from "@kubeloom/api";
import {
  describeFilter,
  describePod,
  type DrainStatus,
  type FilterReason,
  type NodeResult,
  type PodStatus,
} from "@kubeloom/node-manager";
import type { DrainFlags } from "./flags.ts";
import { type Lines, runChange } from "./run-change.ts";

const overrides: Partial<Record<FilterReason, string>> = {
  daemonSet: "--ignore-daemonsets",
  orphanedDaemonSet: "--force",
  emptyDir: "--delete-emptydir-data",
  unmanaged: "--force",
};

/** Prints what is new in each pass, so that a long wait says its cause once. */
function narrator(lines: Lines, flags: DrainFlags): (status: DrainStatus) => void {
  const [going, gone] = flags.disableEviction ? ["deleting", "deleted"] : ["evicting", "evicted"];
  const lastPasses = new Map<string, readonly PodStatus[]>();

  function notes(pod: PodStatus): string[] {
    if (pod.state === "blocked") return [`${describePod(pod)} (use ${overrides[pod.reason]} to go on)`];
    if (pod.state === "held") return [`waiting: ${describePod(pod)}`];
    return pod.state === "failed" ? [describePod(pod)] : [];
  }

  return ({ node, pods, drained }) => {
    const before = new Map(lastPasses.get(node)?.map((pod) => [pod.uid, pod]));
    for (const pod of pods) {
      const previous = before.get(pod.uid);
      before.delete(pod.uid);
      if (!previous) {
        for (const warning of pod.warnings)
          lines.note(`warning: pod ${keyOf(pod)} ${describeFilter(warning)}`);
        if (pod.state === "terminating") lines.note(`waiting: ${describePod(pod)}`);
      }
      const said = previous ? notes(previous) : [];
      for (const text of notes(pod)) if (!said.includes(text)) lines.note(text);
      if (pod.state === "evicted") lines.result(`${going} pod ${keyOf(pod)}`);
    }
    for (const { state, name } of before.values()) {
      if (state === "evicted" || state === "terminating") lines.result(`pod/${name} ${gone}`);
    }
    lastPasses.set(node, drained ? [] : pods);
  };
}

export function drain(names: readonly string[], flags: DrainFlags): Promise<void> {
  return runChange(names, flags, {
    words: ["drained", "drained"],
    run: (manager, { nodes, options, lines }) =>
      manager.drain(nodes, {
        ...options,
        force: flags.force,
        ignoreDaemonSets: flags.ignoreDaemonsets,
        deleteEmptyDirData: flags.deleteEmptydirData,
        disableEviction: flags.disableEviction,
        podSelector: flags.podSelector,
        skipWaitForDeleteTimeoutSeconds: flags.skipWaitForDeleteTimeout,
        gracePeriodSeconds: flags.gracePeriod < 0 ? undefined : flags.gracePeriod,
        timeoutMs: flags.timeout || undefined,
        pageSize: flags.chunkSize || undefined,
        onProgress: narrator(lines, flags),
        onCordon({ name, outcome }: NodeResult) {
          if (outcome === "changed") lines.result(`node/${name} cordoned`);
          if (outcome === "unchanged") lines.result(`node/${name} already cordoned`);
        },
      }),
  });
}
