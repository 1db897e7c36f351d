import type { FieldSelector } from "./field-selector.ts";
import type { KubeObject, Ref } from "./object.ts";
import type { Manifest, Resource } from "./resource.ts";
import type { Selector } from "./selector.ts";

export interface RequestOptions {
  /** Cancels the call, which then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** The deadline of each request, its retries included. Default: the client's. */
  readonly timeoutMs?: number;
  /** `false` makes one attempt, apart from a second with fresh credentials after a 401. Default: true. */
  readonly retry?: boolean;
  /** For small, urgent calls such as Lease renewals: they skip the rate limit and have a connection to themselves. */
  readonly priority?: boolean;
}

export interface SelectOptions<T extends KubeObject = KubeObject> extends RequestOptions {
  /** Default: all namespaces. */
  readonly namespace?: T["metadata"]["namespace"];
  readonly labels?: Selector;
  readonly fields?: FieldSelector;
  /** `false` leaves `metadata.managedFields` out of each object, which saves time and memory. Default: true. */
  readonly managedFields?: boolean;
}

export interface ListOptions<T extends KubeObject = KubeObject> extends SelectOptions<T> {
  /** Objects per request. Default: 500, and for small whole objects up to 5,000 after the first page. */
  readonly pageSize?: number;
  /**
   * Accept any state that is at least this new. `"0"` is served from the watch cache, usually in one reply:
   * it is quick but may be stale, so use it for a first list only. Default: the latest state.
   */
  readonly resourceVersion?: string;
}

export interface WatchOptions<T extends KubeObject = KubeObject> extends SelectOptions<T> {
  /** Report changes after this version, which comes from a list or an earlier event. Default: from now. */
  readonly resourceVersion?: string;
  /** Called when the server has accepted the watch, which may be long before its first event. */
  readonly onOpen?: () => void;
}

export interface WriteOptions extends RequestOptions {
  /** The server checks and answers, but stores nothing. */
  readonly dryRun?: boolean;
  /** The name recorded in `managedFields`. Default: the client's. */
  readonly fieldManager?: string;
  /** What the server does about unknown fields. Default: `Warn`. */
  readonly fieldValidation?: "Ignore" | "Warn" | "Strict";
}

export interface ApplyOptions extends WriteOptions {
  /** Take over fields that another manager owns, instead of failing with `Conflict`. */
  readonly force?: boolean;
}

export interface ModifyOptions extends WriteOptions {
  /** How often to read, change and write before failing with `Conflict`. Default: 10. */
  readonly attempts?: number;
  /** Called each time another writer came first. */
  readonly onConflict?: () => void;
}

export interface DeleteOptions extends RequestOptions {
  readonly dryRun?: boolean;
  readonly gracePeriodSeconds?: number;
  readonly propagationPolicy?: "Background" | "Foreground" | "Orphan";
  /** Fail with `Conflict` unless the object still has these values. */
  readonly preconditions?: { readonly uid?: string; readonly resourceVersion?: string };
}

/** Any part of `T`. `null` removes a field, and a list replaces the whole list. */
export type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

export type JsonPatchOperation =
  | { readonly op: "add" | "replace" | "test"; readonly path: string; readonly value: unknown }
  | { readonly op: "remove"; readonly path: string }
  | { readonly op: "move" | "copy"; readonly path: string; readonly from: string };

export type Patch<T = KubeObject> =
  | { readonly type: "merge"; readonly body: MergePatch<T> }
  | { readonly type: "json"; readonly body: readonly JsonPatchOperation[] }
  /** For built-in kinds only. */
  | { readonly type: "strategic"; readonly body: object };

/** The fields that one manager wants, for server-side apply. */
export type Applied<T extends KubeObject> = MergePatch<T> & { readonly metadata: Ref<T> };

export interface Page<T> {
  readonly items: readonly T[];
  /**
   * The version of the whole list, from which a watch can go on. Take it from the last page, which always
   * has it. On earlier pages it may be empty, as custom resources are sent before their list's version.
   */
  readonly resourceVersion: string;
}

export type WatchEvent<T> =
  /** An object that stops matching the watch's selectors also arrives as `DELETED`. */
  | { readonly type: "ADDED" | "MODIFIED" | "DELETED"; readonly object: T }
  | { readonly type: "BOOKMARK"; readonly resourceVersion: string };

/** What discovery says about a kind that is served. */
export interface ServedKind {
  readonly apiVersion: string;
  readonly verbs: readonly string[];
  readonly subresources: readonly string[];
}

/** The writes that exist both for an object and for its status. Each returns the stored object. */
export interface Writer {
  /** Replaces the object. Fails with `Conflict` if its `resourceVersion` is no longer the latest. */
  update<T extends KubeObject>(resource: Resource<T>, object: NoInfer<T>, options?: WriteOptions): Promise<T>;

  /**
   * Reads the object, passes it to `change` and writes the result, starting again after a `Conflict`, so
   * `change` may run several times. Nothing is written if it returns `undefined` or an equal object.
   * Fails with `NotFound` if there is no such object.
   */
  modify<T extends KubeObject>(
    resource: Resource<T>,
    ref: NoInfer<Ref<T>>,
    change: NoInfer<(current: T) => T | undefined | Promise<T | undefined>>,
    options?: ModifyOptions,
  ): Promise<T>;

  /** Changes part of an object. Put `metadata.resourceVersion` in the patch to make it conditional. */
  patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: NoInfer<Ref<T>>,
    patch: NoInfer<Patch<T>>,
    options?: WriteOptions,
  ): Promise<T>;

  /** Server-side apply: sets these fields, drops those this manager set before, and creates the object if need be. */
  apply<T extends KubeObject>(
    resource: Resource<T>,
    object: NoInfer<Applied<T>>,
    options?: ApplyOptions,
  ): Promise<T>;
}

/** Talks to one cluster. Every call asks the server, and fails with an `ApiError`. */
export interface Client extends Writer {
  /** The object, or `undefined` if there is none. A kind that is not served fails with `NotServed`. */
  get<T extends KubeObject>(
    resource: Resource<T>,
    ref: NoInfer<Ref<T>>,
    options?: RequestOptions,
  ): Promise<T | undefined>;

  /** Every matching object, from one consistent snapshot. */
  list<T extends KubeObject>(resource: Resource<T>, options?: NoInfer<ListOptions<T>>): Promise<T[]>;

  /**
   * A list in batches as it arrives; there is always at least one, and any may be empty. After a failure, such
   * as `Expired` when the snapshot does not last, discard the pages and start again.
   */
  pages<T extends KubeObject>(
    resource: Resource<T>,
    options?: NoInfer<ListOptions<T>>,
  ): AsyncIterable<Page<T>>;

  /**
   * One watch request, never retried. It ends when the server ends it, and fails with `Expired` if the version
   * is too old, or with `Unreachable` if the connection breaks or goes silent.
   */
  watch<T extends KubeObject>(
    resource: Resource<T>,
    options?: NoInfer<WatchOptions<T>>,
  ): AsyncIterable<WatchEvent<T>>;

  /** Like `watch`, but events that arrive together come in one array, which is quicker. None is empty. */
  watchBatches<T extends KubeObject>(
    resource: Resource<T>,
    options?: NoInfer<WatchOptions<T>>,
  ): AsyncIterable<WatchEvent<T>[]>;

  /** The server discards `status` here if the kind has a status subresource. */
  create<T extends KubeObject, Input extends Manifest>(
    resource: Resource<T, Input>,
    object: NoInfer<Input>,
    options?: WriteOptions,
  ): Promise<T>;

  /** Posts to a subresource of an object, such as a Pod's `eviction`, and returns the reply. */
  createSubresource<T extends KubeObject>(
    resource: Resource<T>,
    ref: NoInfer<Ref<T>>,
    request: { readonly subresource: string; readonly body: object },
    options?: WriteOptions,
  ): Promise<unknown>;

  /** Asks for deletion, which finalizers may delay. False if there was no such object. */
  delete<T extends KubeObject>(
    resource: Resource<T>,
    ref: NoInfer<Ref<T>>,
    options?: DeleteOptions,
  ): Promise<boolean>;

  /** The same writes, on the status subresource. */
  readonly status: Writer;

  /** Asks afresh whether a kind is served. `undefined` means that it is not; any other failure throws. */
  discover(resource: Resource, options?: RequestOptions): Promise<ServedKind | undefined>;
}
