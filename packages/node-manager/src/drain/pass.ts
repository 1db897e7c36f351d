import {
  assertValid,
  type Client,
  keyOf,
  type ListOptions,
  metadataOnly,
  parseSelector,
  type RequestOptions,
  type Selector,
} from "@kubeloom/api";
import { DaemonSet, Pod } from "@kubeloom/api/core";
import pMap from "p-map";
import { checkBulkOptions, defaultConcurrency, wholeNumberProblems } from "../bulk.ts";
import { snapshot } from "../requests.ts";
import { type EvictionOptions, evictPod } from "./evict.ts";
import { daemonSetOf, type DrainFilters, planDrain, type PodPlan } from "./plan.ts";
import type { DrainStatus, PodState } from "./status.ts";

export interface DrainPassOptions extends DrainFilters, EvictionOptions {
  /** Only pods with these labels count. The others are ignored altogether. */
  readonly podSelector?: Selector;
  /** Pods go in rising order of this number: none is evicted while one with a lower number is still there. */
  readonly order?: (pod: Pod) => number;
  /** Evictions in flight for each node. Default: 32. */
  readonly podConcurrency?: number;
  /** Pods per list request. Default: the client's. */
  readonly pageSize?: number;
}

export function checkDrainOptions(options: DrainPassOptions): void {
  checkBulkOptions(options);
  parseSelector(options.podSelector ?? "");
  assertValid("the drain", [
    ...wholeNumberProblems("timeoutMs", options.timeoutMs, 1),
    ...wholeNumberProblems("gracePeriodSeconds", options.gracePeriodSeconds, 0),
    ...wholeNumberProblems("skipWaitForDeleteTimeoutSeconds", options.skipWaitForDeleteTimeoutSeconds, 0),
    ...wholeNumberProblems("podConcurrency", options.podConcurrency, 1),
    ...wholeNumberProblems("pageSize", options.pageSize, 1),
  ]);
}

export function podsOn(node: string, { podSelector, pageSize }: DrainPassOptions): ListOptions<Pod> {
  return { fields: { "spec.nodeName": node }, labels: podSelector, pageSize, managedFields: false };
}

/** The DaemonSets that are known to exist, as `namespace/name`. One drain shares them among its nodes. */
export type KnownDaemonSets = Set<string>;

/** A DaemonSet that was missing is looked for again, since its absence lets `force` evict a pod. */
async function learnDaemonSets(
  client: Client,
  { pods, known }: { pods: readonly Pod[]; known: KnownDaemonSets },
  request: RequestOptions,
): Promise<void> {
  const unknown = new Map(pods.flatMap((pod) => daemonSetOf(pod) ?? []).map((ref) => [keyOf(ref), ref]));
  for (const key of known) unknown.delete(key);
  await pMap(
    unknown,
    async ([key, ref]) => {
      if (await client.get(metadataOnly(DaemonSet), ref, request)) known.add(key);
    },
    { concurrency: defaultConcurrency },
  );
}

export interface Survey {
  readonly node: string;
  readonly plan: readonly PodPlan[];
  /** The version of the list of pods, from which a watch can go on. */
  readonly resourceVersion: string;
}

/** The first half of a pass: lists the node's pods afresh, and plans. */
export async function surveyNode(
  client: Client,
  { node, known }: { node: string; known: KnownDaemonSets },
  options: DrainPassOptions,
): Promise<Survey> {
  const request = { signal: options.signal, timeoutMs: options.timeoutMs };
  const { items: pods, resourceVersion } = await snapshot(client, Pod, {
    ...podsOn(node, options),
    ...request,
  });
  await learnDaemonSets(client, { pods, known }, request);
  return { node, resourceVersion, plan: planDrain(pods, { daemonSets: known, now: new Date() }, options) };
}

/** The pods whose turn it is. A dry run removes none, so it takes all at once. */
function dueNow(plan: readonly PodPlan[], { order, dryRun }: DrainPassOptions): Set<Pod> {
  if (plan.some(({ action }) => action === "block")) return new Set();
  const leaving = plan.filter(({ action }) => action === "evict").map(({ pod }) => pod);
  if (!order || dryRun) return new Set(leaving);
  const ranks = leaving.map((pod) => order(pod));
  if (ranks.some((rank) => typeof rank !== "number" || Number.isNaN(rank))) {
    throw new TypeError("the order of a drain must give a number for every pod");
  }
  const lowest = ranks.reduce((a, b) => Math.min(a, b), Infinity);
  return new Set(leaving.filter((_, i) => ranks[i] === lowest));
}

/** The second half of a pass: asks once for each pod whose turn it is, and waits for none. */
export async function evictDuePods(
  client: Client,
  { node, plan }: Survey,
  options: DrainPassOptions,
): Promise<DrainStatus> {
  const due = dueNow(plan, options);
  const act = async ({ pod, action, reason }: PodPlan): Promise<PodState> => {
    if (action !== "evict") return { state: action === "skip" ? "skipped" : "blocked", reason };
    if (pod.metadata.deletionTimestamp) return { state: "terminating" };
    return due.has(pod) ? evictPod(client, pod, options) : { state: "queued" };
  };
  const pods = await pMap(
    plan,
    async (entry) => {
      const { namespace, name, uid = "" } = entry.pod.metadata;
      return { namespace, name, uid, warnings: entry.warnings, ...(await act(entry)) };
    },
    { concurrency: options.podConcurrency ?? defaultConcurrency },
  );
  return { node, drained: plan.every(({ action }) => action === "skip"), pods };
}
