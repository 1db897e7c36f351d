import {
  type Client,
  type Condition,
  isApiError,
  jsonEquals,
  type KubeObject,
  setCondition,
} from "@kubeloom/api";
import type { CacheEntry } from "./cache-set.ts";

export type ConditionReport = Pick<Condition, "type" | "status" | "reason" | "message">;

type WithConditions = KubeObject & { readonly status?: { readonly conditions?: readonly Condition[] } };

const attempts = 5;

/** Sets one condition of `object` and leaves the others, whoever writes them at the same time. */
export async function writeCondition(
  object: KubeObject,
  report: ConditionReport,
  { primary, client, signal }: { primary: CacheEntry; client: Client; signal: AbortSignal },
): Promise<void> {
  const { informer, cache } = primary;
  const resource = { ...cache.resource, metadataOnly: undefined };
  const { metadata } = object;
  // Without a status subresource this write raises the generation, so recording that would never end.
  const condition = resource.hasStatus ? { ...report, observedGeneration: metadata.generation } : report;
  for (let attempt = 1; ; attempt++) {
    const current: WithConditions | undefined =
      attempt === 1 && !informer.partial
        ? informer.store.get(metadata)
        : await client.get(resource, metadata);
    if (!current || current.metadata.uid !== metadata.uid) return;
    const conditions = setCondition(current.status?.conditions, condition, new Date());
    if (jsonEquals(conditions, current.status?.conditions)) return;
    // A merge patch replaces the whole list, so the version guards the other conditions.
    const body = { metadata: { resourceVersion: current.metadata.resourceVersion }, status: { conditions } };
    try {
      const written = await client.status.patch(resource, metadata, { type: "merge", body });
      // Otherwise the next call could compare with what this one has replaced, and wrongly write nothing.
      return await cache.waitFor(written, { signal });
    } catch (error) {
      if (attempt === attempts || !isApiError(error, "Conflict")) throw error;
    }
  }
}
