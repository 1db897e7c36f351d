import type { CelInput } from "@bufbuild/cel";
import { isRecord } from "@kubeloom/api";

/**
 * JSON as CEL takes it. Objects become maps, so that any key is only a key. Kubernetes objects have
 * integers; `parseJSON` gives doubles, as it does upstream.
 */
export function fromJson(value: unknown, numbers: "int" | "double"): CelInput {
  if (Array.isArray(value)) return value.map((item) => fromJson(item, numbers));
  if (isRecord(value)) {
    const map = new Map<string, CelInput>();
    for (const key in value) if (value[key] !== undefined) map.set(key, fromJson(value[key], numbers));
    return map;
  }
  if (typeof value === "number") return numbers === "int" && Number.isInteger(value) ? BigInt(value) : value;
  return typeof value === "string" || typeof value === "boolean" ? value : null;
}
