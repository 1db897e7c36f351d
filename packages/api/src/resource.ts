import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Frozen, groupOf, type KubeObject, type ObjectMeta } from "./object.ts";

export type Scope = "Namespaced" | "Cluster";

/** A column that `kubectl get` shows. */
export interface PrinterColumn {
  readonly name: string;
  readonly type: "string" | "integer" | "number" | "boolean" | "date";
  readonly jsonPath: string;
}

/** What `create` and `apply` take when the kind is not known at compile time. */
export interface Manifest {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata: Partial<ObjectMeta>;
}

/** Describes one version of one kind: where it is served, its scope, and the type of its objects. */
export interface Resource<T extends KubeObject = KubeObject, Input extends Manifest = Manifest> {
  readonly apiVersion: string;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: Scope;
  /** Whether `status` is written through the status subresource. */
  readonly hasStatus: boolean;
  readonly schema: StandardSchemaV1;
  readonly columns?: readonly PrinterColumn[];
  /** Set by {@link firstServed}: the versions to choose from, in order. */
  readonly versions?: readonly Resource[];
  /** Set by {@link metadataOnly}. */
  readonly metadataOnly?: true;
  /** Carries types only; never present at run time. */
  readonly "~types"?: { readonly object: T; readonly input: Input };
}

/** The objects of a resource, as the server returns them. */
export type ObjectOf<R extends Resource> = NonNullable<R["~types"]>["object"];

/** What `create` takes for a resource: `apiVersion`, `kind` and defaulted fields may be left out. */
export type InputOf<R extends Resource> = NonNullable<R["~types"]>["input"];

type Scoped<S extends Scope> = S extends "Namespaced"
  ? { readonly namespace: string }
  : { readonly namespace?: undefined };

// `Omit` would lose the named fields of a type that also has an index signature.
type Body<Fields> = { readonly [K in keyof Fields as Exclude<K, keyof KubeObject>]: Frozen<Fields[K]> };

/** What {@link ObjectOf} gives. It has a name so that editors and compiler messages stay short. */
export type TypedObject<V extends string, K extends string, S extends Scope, Fields> = {
  readonly apiVersion: V;
  readonly kind: K;
  readonly metadata: ObjectMeta & Scoped<S>;
} & Body<Fields>;

/** What {@link InputOf} gives. */
export type TypedManifest<V extends string, K extends string, S extends Scope, Fields> = {
  readonly apiVersion?: V;
  readonly kind?: K;
  readonly metadata: Partial<ObjectMeta> & Scoped<S>;
} & Body<Fields>;

export interface ResourceDefinition<V extends string, K extends string, S extends Scope, In, Out> {
  readonly apiVersion: V;
  readonly kind: K;
  readonly plural: string;
  readonly scope: S;
  /** Describes the fields beside `apiVersion`, `kind` and `metadata`. Any Standard Schema, or `typed<T>()`. */
  readonly schema: StandardSchemaV1<In, Out>;
  /** Whether the kind has a status subresource. Default: true. */
  readonly hasStatus?: boolean;
  readonly columns?: readonly PrinterColumn[];
}

/** Describes a kind. The result is inert data that clients, caches and controllers take. */
export function defineResource<V extends string, K extends string, S extends Scope, In, Out>(
  definition: ResourceDefinition<V, K, S, In, Out>,
): Resource<TypedObject<V, K, S, Out>, TypedManifest<V, K, S, In>> {
  const { apiVersion, hasStatus = true } = definition;
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  return { ...definition, group: groupOf(apiVersion), version, hasStatus };
}

/** A schema that gives a type and checks nothing. */
export function typed<T extends object>(): StandardSchemaV1<T> {
  // The caller vouches for the type.
  return {
    "~standard": { version: 1, vendor: "kubeloom-typed", validate: (value) => ({ value: value as T }) },
  };
}

/**
 * Stands for the first of these versions that the server serves, so list the newest first.
 * The client chooses when it is used, and chooses again if that version goes away.
 */
export function firstServed<R extends readonly [Resource, ...Resource[]]>(
  versions: R,
): Resource<ObjectOf<R[number]>, InputOf<R[number]>> {
  const [first] = versions;
  const stranger = versions.find((other) => other.group !== first.group || other.kind !== first.kind);
  if (stranger) {
    throw new TypeError(`firstServed takes versions of one kind, not ${first.kind} and ${stranger.kind}`);
  }
  return { ...first, versions };
}

export interface PartialObject<Meta extends ObjectMeta = ObjectMeta> {
  readonly apiVersion: "meta.k8s.io/v1";
  readonly kind: "PartialObjectMetadata";
  readonly metadata: Meta;
}

/** The same kind, with replies cut down to `metadata` by the server. It can be read and patched. */
export function metadataOnly<T extends KubeObject>(
  resource: Resource<T>,
): Resource<PartialObject<T["metadata"]>, never> {
  const { "~types": _, ...descriptor } = resource;
  return { ...descriptor, metadataOnly: true };
}

/** `plural.group`, as kubectl and RBAC name a resource. */
export function resourceName({ plural, group }: Resource): string {
  return group ? `${plural}.${group}` : plural;
}

/** Whether an object is of this kind, in any version. */
export function isKind<T extends KubeObject>(resource: Resource<T>, object: KubeObject): object is T {
  return (
    object.kind === resource.kind &&
    (object.apiVersion === resource.apiVersion || groupOf(object.apiVersion) === resource.group)
  );
}
