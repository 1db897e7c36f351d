import { setTimeout as sleep } from "node:timers/promises";
import { type Client, metadataOnly } from "@kubeloom/api";
import { Node, Pod } from "@kubeloom/api/core";
import { startDeadline } from "../deadline.ts";
import { type DrainPassOptions, evictDuePods, type KnownDaemonSets, podsOn, surveyNode } from "./pass.ts";
import { DrainError, type DrainStatus, type PodStatus } from "./status.ts";

export interface EmptyOptions extends DrainPassOptions {
  /** The deadline of each node's drain, counted from its turn. Default: none. */
  readonly timeoutMs?: number;
  /** Called after each pass over a node. */
  readonly onProgress?: (status: DrainStatus) => void;
}

const firstRetryMs = 250;
const longestPauseMs = 5000;
const pollMs = 1000;
/** A pod that tolerates the cordon can be put back after each eviction, which must not go on for ever. */
const landingsAllowed = 10;

const inState = ({ pods }: DrainStatus, ...states: PodStatus["state"][]) =>
  pods.filter(({ state }) => states.includes(state));

function pauseAfter(status: DrainStatus, passes: number, options: EmptyOptions): number {
  const asked = status.pods.flatMap((pod) => (pod.state === "held" ? [pod.retryAfterMs ?? 0] : []));
  if (asked.length > 0) return Math.max(Math.min(firstRetryMs * 2 ** passes, longestPauseMs), ...asked);
  // No event tells that a terminating pod has become overdue.
  return options.skipWaitForDeleteTimeoutSeconds ? pollMs : longestPauseMs;
}

/** Returns when the pods that are leaving have all gone, or after `pauseMs`. */
async function waitForDepartures(
  client: Client,
  { status, resourceVersion, pauseMs }: { status: DrainStatus; resourceVersion: string; pauseMs: number },
  options: EmptyOptions,
): Promise<void> {
  const leaving = new Set(inState(status, "evicted", "terminating").map(({ uid }) => uid));
  if (leaving.size === 0) return sleep(pauseMs, undefined, { signal: options.signal });
  using pause = startDeadline(pauseMs, options.signal);
  const selection = { ...podsOn(status.node, options), resourceVersion, signal: pause.signal };
  try {
    for await (const event of client.watch(metadataOnly(Pod), selection)) {
      if (event.type === "DELETED") leaving.delete(event.object.metadata.uid ?? "");
      if (leaving.size === 0) return;
    }
  } catch {
    // The watch only saves time, and kubectl's drain needs no right to one. Without it, the passes poll.
  }
  if (!pause.expired) await sleep(pollMs, undefined, { signal: options.signal });
}

/** Why a pass ends the drain, if it does. Pods that are leaving are given their time before a refusal counts. */
function failureOf(status: DrainStatus, { dryRun }: EmptyOptions): DrainError | undefined {
  if (inState(status, "blocked").length > 0) return new DrainError("Blocked", status);
  const refused = dryRun
    ? inState(status, "failed", "held").length > 0
    : inState(status, "failed").length > 0 && inState(status, "evicted", "terminating").length === 0;
  return refused ? new DrainError("EvictionFailed", status) : undefined;
}

/** Repeats the pass on a cordoned node until a fresh list has no pod that must go. Tells whether it evicted any. */
export async function emptyNode(
  client: Client,
  target: { node: string; known: KnownDaemonSets },
  given: EmptyOptions,
): Promise<boolean> {
  using deadline = startDeadline(given.timeoutMs, given.signal);
  const { signal } = deadline;
  const options = { ...given, signal, timeoutMs: undefined };
  let status: DrainStatus = { node: target.node, drained: false, pods: [] };
  let evicted = false;
  let landings = 0;
  try {
    for (let passes = 0; ; passes++) {
      const [survey, node] = await Promise.all([
        surveyNode(client, target, options),
        options.dryRun ? undefined : client.get(Node, { name: target.node }, { signal }),
      ]);
      if (node && !node.spec?.unschedulable) throw new DrainError("Uncordoned", status);

      const before = new Set<string | undefined>(status.pods.map(({ uid }) => uid));
      const landed = survey.plan.some(
        ({ pod, action }) => action === "evict" && !before.has(pod.metadata.uid),
      );
      if (passes > 0 && landed && ++landings > landingsAllowed)
        throw new DrainError("PodsKeepLanding", status);

      status = await evictDuePods(client, survey, options);
      options.onProgress?.(status);
      evicted ||= inState(status, "evicted").length > 0;
      const failure = failureOf(status, options);
      if (failure) throw failure;
      if (status.drained || options.dryRun) return evicted;
      const pauseMs = pauseAfter(status, passes, options);
      await waitForDepartures(client, { status, resourceVersion: survey.resourceVersion, pauseMs }, options);
    }
  } catch (error) {
    throw signal.aborted ? new DrainError(deadline.expired ? "Timeout" : "Aborted", status) : error;
  }
}
