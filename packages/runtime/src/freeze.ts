import type { KubeObject } from "@kubeloom/api";

type Container = Record<string, unknown>;

/** Freezes freshly parsed JSON in place, swapping each part that equals its counterpart in `like` for that one. */
function share(value: unknown, like: unknown): unknown {
  // Equal strings are still two allocations, so the old one is handed back.
  if (typeof value !== "object" || value === null) return value === like ? like : value;
  const comparable =
    typeof like === "object" && like !== null && Array.isArray(like) === Array.isArray(value);

  if (Array.isArray(value)) {
    const other = comparable ? (like as unknown[]) : undefined;
    let same = other?.length === value.length;
    for (let i = 0; i < value.length; i++) {
      const counterpart = other?.[i];
      if ((value[i] = share(value[i], counterpart)) !== counterpart) same = false;
    }
    return same ? like : Object.freeze(value);
  }

  const fields = value as Container;
  const other = comparable ? (like as Container) : undefined;
  let same = other !== undefined;
  let count = 0;
  for (const key in fields) {
    const counterpart = key === "__proto__" ? undefined : other?.[key];
    if ((fields[key] = share(fields[key], counterpart)) !== counterpart) same = false;
    count++;
  }
  if (same) for (const _ in other) count--;
  return same && count === 0 ? like : Object.freeze(fields);
}

/**
 * Makes a freshly parsed object fit for a cache: deeply frozen, without `managedFields`, and sharing
 * every equal part with `like`, which is frozen already. If nothing differs, the result is `like` itself.
 */
export function toCached<T extends KubeObject>(object: T, like: T | undefined): T {
  if (object.metadata.managedFields) {
    // Rebuilt, since `delete` would turn it into a larger and slower dictionary.
    const { managedFields: _, ...metadata } = object.metadata;
    Object.assign(object, { metadata });
  }
  return share(object, like) as T;
}
