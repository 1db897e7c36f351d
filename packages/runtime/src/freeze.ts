import type { KubeObject } from "@kubeloom/api";

type Container = Record<string, unknown>;

/** `JSON.parse` keeps one copy of each string up to this length by itself. */
const longestInterned = 10;
const longestRemembered = 256;
const mostRemembered = 4096;
const remembered = new Map<string, string>();
/** The last string seen with each ending, which finds most without hashing all of it as the map does. */
const byEnding = Array.from({ length: mostRemembered }, () => "");

/** One copy of a string from a list. Those, such as a node's image names, recur at any position in any object. */
function recurring(text: string): string {
  const { length } = text;
  if (length <= longestInterned || length > longestRemembered) return text;
  let hash = length;
  for (let i = length - longestInterned; i < length; i++)
    hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  const place = hash & (mostRemembered - 1);
  const last = byEnding[place];
  if (last === text) return last;

  const known = remembered.get(text);
  if (known === undefined) {
    if (remembered.size === mostRemembered) remembered.clear();
    remembered.set(text, text);
  }
  return (byEnding[place] = known ?? text);
}

/**
 * Freezes freshly parsed JSON in place, swapping each part that equals its counterpart in `like` for that one.
 * Split in two, it would take V8 twice as long to compile, which shows in a first sync.
 */
function share(value: object, like: unknown): unknown {
  const isList = Array.isArray(value);
  const alike = typeof like === "object" && like !== null && Array.isArray(like) === isList;
  if (isList) {
    const list = value as unknown[];
    const others = alike ? (like as unknown[]) : undefined;
    const length = others?.length ?? 0;
    let same = alike && length === list.length;
    for (let i = 0; i < list.length; i++) {
      const item = list[i];
      const counterpart = i < length ? others?.[i] : undefined;
      let kept = item;
      if (item === counterpart) kept = counterpart;
      else if (typeof item === "string") kept = recurring(item);
      else if (typeof item === "object" && item !== null) kept = share(item, counterpart);
      list[i] = kept;
      same &&= kept === counterpart;
    }
    return same ? like : Object.freeze(list);
  }

  const fields = value as Container;
  const other = alike ? (like as Container) : undefined;
  let same = alike;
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
