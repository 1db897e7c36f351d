import { type Client, compareNames, jsonEquals, type KubeObject, type Resource } from "@kubeloom/api";
import { z } from "zod";

export const apiVersion = "kubeloom.dev/v1alpha1";

export const conditions = z.array(
  z.object({
    type: z.string(),
    status: z.enum(["True", "False", "Unknown"]),
    reason: z.string(),
    message: z.string(),
    lastTransitionTime: z.string(),
    observedGeneration: z.int().optional(),
  }),
);

export const readyColumns = [
  { name: "Ready", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
  { name: "Reason", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
  { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
] as const;

/** A list in a status: the full count and the first few items, so that it stays small on any fleet. */
export function sampleOf<Item extends z.ZodType>(item: Item) {
  return z.object({ count: z.int(), items: z.array(item) });
}

/** The first `limit` items by name, each shown through `show`. */
export function sample<T, Shown>(
  all: readonly T[],
  { limit, nameOf }: { limit: number; nameOf: (item: T) => string },
  show: (item: T) => Shown,
): { count: number; items: Shown[] } {
  const named = all
    .map((item) => ({ item, name: nameOf(item) }))
    .sort((a, b) => compareNames(a.name, b.name));
  return { count: all.length, items: named.slice(0, limit).map(({ item }) => show(item)) };
}

/** Bounds text that no schema bounds. 320 characters hold any `namespace/name`. */
export function clip(text: string, length = 320): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Stores a status unless the object has it already. Tells whether it wrote. */
export async function writeStatus<T extends KubeObject & { readonly status?: object }>(
  resource: Resource<T>,
  { object, status }: { object: T; status: T["status"] },
  { client, signal }: { client: Client; signal: AbortSignal },
): Promise<boolean> {
  if (jsonEquals(object.status, status)) return false;
  await client.status.update(resource, { ...object, status }, { signal });
  return true;
}
