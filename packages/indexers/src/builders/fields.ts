import {
  conditionStatus,
  type ConditionStatus,
  findCondition,
  groupOf,
  isRecord,
  keyOf,
  type KubeObject,
  type Resource,
} from "@kubeloom/api";
import { built, defineIndex, type Index } from "../index-function.ts";
import { type FieldPath, valuesAt } from "./field-path.ts";

export interface MissingOptions<Key extends string = string> {
  /** The key of an object that has no value. */
  readonly missing?: Key;
}

/**
 * Indexes by the values at a dotted path, which may pass through lists: `spec.containers.image`.
 * Numbers and booleans become text. An empty string counts as no value, as it does in Kubernetes.
 */
export function byField<T extends KubeObject, Path extends string>(
  resource: Resource<T>,
  path: Path & FieldPath<NoInfer<T>, Path, string | number | boolean>,
  { missing }: MissingOptions = {},
): Index<T> {
  const read = valuesAt(path);
  function toText(value: unknown): string {
    if (typeof value === "string") return value;
    if (typeof value === "number" || typeof value === "boolean") return String(value);
    throw new TypeError(`${path} holds an object, not text, a number or a boolean`);
  }
  return defineIndex(
    resource,
    built(["field", path, missing], (object) => {
      const keys = read(object).map(toText).filter(Boolean);
      return keys.length > 0 ? keys : missing;
    }),
  );
}

interface WithConditions extends KubeObject {
  readonly status?: { readonly conditions?: readonly { readonly type?: string; readonly status?: string }[] };
}

/** Indexes by a condition's status: `True`, `False` or `Unknown`. One that is not reported is `Unknown` by default. */
export function byCondition<T extends WithConditions>(
  resource: Resource<T>,
  type: "status" extends keyof T ? string : never,
  { missing = "Unknown" }: MissingOptions<ConditionStatus> = {},
): Index<T> {
  return defineIndex(
    resource,
    built(["condition", type, missing], ({ status }: WithConditions) =>
      findCondition(status?.conditions, type) ? conditionStatus(status?.conditions, type) : missing,
    ),
  );
}

/** The kind that a reference must point to. A resource descriptor is one. */
export type Target = Pick<Resource, "group" | "kind" | "scope">;

/**
 * Indexes by the references at a path that point to one kind. The key is `keyOf` the target:
 * `namespace/name`, where the namespace defaults to the referrer's, or the name if the target is cluster-scoped.
 * A reference may give its group as `apiGroup`, `group` or `apiVersion`; with none it means the core group.
 */
export function byReference<T extends KubeObject, Path extends string>(
  resource: Resource<T>,
  path: Path & FieldPath<NoInfer<T>, Path, { readonly kind?: string; readonly name?: string }>,
  { group, kind, scope }: Target,
): Index<T> {
  const read = valuesAt(path);
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  return defineIndex(
    resource,
    built(["reference", path, group, kind, scope], (object: KubeObject) =>
      read(object).map((ref) => {
        if (!isRecord(ref) || ref.kind !== kind || !text(ref.name)) return undefined;
        if ((ref.apiGroup ?? ref.group ?? groupOf(text(ref.apiVersion))) !== group) return undefined;
        const namespace =
          scope === "Namespaced" ? text(ref.namespace) || object.metadata.namespace : undefined;
        return keyOf({ namespace, name: text(ref.name) });
      }),
    ),
  );
}
