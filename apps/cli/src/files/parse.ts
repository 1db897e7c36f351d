import { isRecord } from "@kubeloom/api";
import type { YamlDocument } from "./yaml.ts";

/** An object from a file. Only `apiVersion` and `kind` have been checked. */
export interface FileObject {
  /** Where it is, such as `fleet.yaml:12`. */
  readonly origin: string;
  readonly value: { readonly apiVersion: string; readonly kind: string } & Record<string, unknown>;
}

const labelMaps = new Set(["labels", "matchLabels", "annotations"]);

/** The server takes a null field for an absent one. A null label stays, to be refused: dropping it would widen a selector. */
function dropNulls(value: unknown): void {
  if (Array.isArray(value)) value.forEach(dropNulls);
  if (!isRecord(value)) return;
  for (const key in value) {
    if (value[key] === null) delete value[key];
    else if (!labelMaps.has(key)) dropNulls(value[key]);
  }
}

function objectsIn(value: unknown, origin: string): FileObject[] {
  if (value === null) return [];
  if (!isRecord(value)) throw new Error(`${origin}: expected a Kubernetes object, with apiVersion and kind`);
  const { apiVersion, kind, items } = value;
  if (typeof kind !== "string") throw new Error(`${origin}: kind is required`);
  if (typeof apiVersion !== "string") throw new Error(`${origin}: ${kind}: apiVersion is required`);
  if (kind.endsWith("List") && "items" in value) {
    if (items !== null && !Array.isArray(items)) throw new Error(`${origin}: ${kind}: items must be a list`);
    // The items of a typed list, such as a NodeList, may leave out their kind.
    const implied = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
    return (items ?? []).flatMap((item, i) =>
      objectsIn(isRecord(item) ? { ...implied, ...item } : item, `${origin} items[${i}]`),
    );
  }
  dropNulls(value);
  return [{ origin, value: { ...value, apiVersion, kind } }];
}

/** The objects in these documents, with Lists opened. */
export function objectsOf(documents: readonly YamlDocument[]): FileObject[] {
  return documents.flatMap(({ value, origin }) => objectsIn(value, origin));
}
