import { type ApiError, type Client, isApiError, labelMatcher } from "@kubeloom/api";
import { Pod, PodDisruptionBudget } from "@kubeloom/api/core";
import type { ChangeOptions } from "../bulk.ts";
import { isPassing } from "../requests.ts";
import type { PodState } from "./status.ts";

export interface EvictionOptions extends ChangeOptions {
  /** Default: each pod's own. */
  readonly gracePeriodSeconds?: number;
  /** Delete pods instead of evicting them, which ignores their disruption budgets. */
  readonly disableEviction?: boolean;
}

/** The server does not say which budgets it means. A drain needs no right to read them, so this may find none. */
async function budgetsOf(client: Client, { metadata }: Pod, { signal }: ChangeOptions): Promise<string[]> {
  try {
    const budgets = await client.list(PodDisruptionBudget, { namespace: metadata.namespace, signal });
    return budgets
      .filter(({ spec }) => spec?.selector && labelMatcher(spec.selector)(metadata.labels))
      .map((budget) => budget.metadata.name);
  } catch {
    signal?.throwIfAborted();
    return [];
  }
}

function stateAfterRefusal(error: ApiError): PodState {
  const { message, retryAfterMs, causes } = error;
  const cause = causes.find(({ reason }) => reason === "DisruptionBudget");
  if (cause) {
    const budgets = /disruption budget (\S+)/.exec(cause.message ?? "")?.slice(1) ?? [];
    return { state: "held", message: cause.message ?? message, budgets, retryAfterMs };
  }
  // A conflict may be our uid precondition or a race for the budget's status. The next list tells which.
  const passing =
    isPassing(error) ||
    error.reason === "Conflict" ||
    causes.some(({ reason }) => reason === "NamespaceTerminating");
  return { state: passing ? "held" : "failed", message, budgets: [], retryAfterMs };
}

/** Asks once for this very pod to go: one that has taken its name is safe. */
export async function evictPod(client: Client, pod: Pod, options: EvictionOptions): Promise<PodState> {
  const { signal, timeoutMs, dryRun, gracePeriodSeconds, disableEviction } = options;
  if (dryRun === "client") return { state: "evicted" };
  const { name, namespace, uid } = pod.metadata;
  const ref = { name, namespace };
  const request = { signal, timeoutMs, dryRun };
  const deleteOptions = { gracePeriodSeconds, preconditions: { uid } };
  try {
    if (disableEviction) await client.delete(Pod, ref, { ...request, ...deleteOptions });
    else {
      const body = { apiVersion: "policy/v1", kind: "Eviction", metadata: ref, deleteOptions };
      await client.createSubresource(Pod, ref, { subresource: "eviction", body }, request);
    }
    return { state: "evicted" };
  } catch (error) {
    if (!isApiError(error)) throw error;
    if (error.reason === "NotFound") {
      if (!error.message.includes(`namespaces "${namespace}"`)) return { state: "terminating" };
      // A namespace that is removed by force leaves its pods behind, and the server evicts none of them.
      const left = await client.list(Pod, {
        namespace,
        fields: { "metadata.name": name },
        signal,
        timeoutMs,
      });
      const message = "its namespace no longer exists, so it can only be deleted";
      return left.length > 0 ? { state: "failed", message, budgets: [] } : { state: "terminating" };
    }
    if (!error.message.includes("more than one PodDisruptionBudget")) return stateAfterRefusal(error);
    const budgets = await budgetsOf(client, pod, options);
    const names = budgets.length > 0 ? ` (${budgets.join(", ")})` : "";
    const message = `more than one disruption budget selects it${names}, and an eviction can honour only one`;
    return { state: "failed", message, budgets };
  }
}
