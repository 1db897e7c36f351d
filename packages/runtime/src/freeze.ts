import type { KubeObject } from "@kubeloom/api";

type Container = Record<string, unknown>;

/** `JSON.parse` keeps one copy of each string up to this length by itself. */
const longestInterned = 10;
const mostRemembered = 4096;
const longestRemembered = 256;
const remembered = new Map<string, string>();

/** One copy of a string from a list. Those, such as a node's image names, recur at any position in any object. */
function recurring(text: string): string {
  if (text.length <= longestInterned || text.length > longestRemembered) return text;
  const known = remembered.get(text);
  if (known !== undefined) return known;
  if (remembered.size === mostRemembered) remembered.clear();
  remembered.set(text, text);
  return text;
}

function shareList(list: unknown[], like: unknown): unknown {
  const other = Array.isArray(like) ? (like as unknown[]) : undefined;
  let same = other?.length === list.length;
  for (let i = 0; i < list.length; i++) {
    const item = list[i];
    const counterpart = other?.[i];
    if (item === counterpart) list[i] = counterpart;
    else if (typeof item === "object" && item !== null)
      same = (list[i] = share(item, counterpart)) === counterpart && same;
    else {
      same = false;
      if (typeof item === "string") list[i] = recurring(item);
    }
  }
  return same ? like : Object.freeze(list);
}

/** Freezes freshly parsed JSON in place, swapping each part that equals its counterpart in `like` for that one. */
function share(value: object, like: unknown): unknown {
  if (Array.isArray(value)) return shareList(value, like);
  const fields = value as Container;
  const other =
    typeof like === "object" && like !== null && !Array.isArray(like) ? (like as Container) : undefined;
  let same = other !== undefined;
  let count = 0;
  for (const key in fields) {
    const field = fields[key];
    const counterpart = key === "__proto__" ? undefined : other?.[key];
    count++;
    // Stores cost the most here, so only those that free something are made.
    if (typeof field === "object" && field !== null) {
      if (share(field, counterpart) === counterpart) fields[key] = counterpart;
      else same = false;
    } else if (field !== counterpart) same = false;
    else if (typeof field === "string" && field.length > longestInterned) fields[key] = counterpart;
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
