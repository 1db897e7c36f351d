import type {
  Client,
  FieldSelector,
  Frozen,
  KubeObject,
  RequestOptions,
  Resource,
  Selector,
} from "@kubeloom/api";
import type { Index, Indexes, StoreReader } from "@kubeloom/indexers";

export type Change<T> =
  | { readonly type: "added" | "deleted"; readonly object: T }
  | { readonly type: "updated"; readonly object: T; readonly previous: T };

export interface CacheStatus {
  /**
   * `syncing` until the first list and watch succeed. A `synced` cache stays so through passing faults.
   * A `not-served` or `forbidden` one keeps what it last held, and keeps trying.
   */
  readonly state: "syncing" | "synced" | "not-served" | "forbidden";
  /** Whether it has ever been `synced`. Until then, reading it throws. */
  readonly hasSynced: boolean;
  /** What is wrong now, if anything. */
  readonly lastError: Error | undefined;
  /** When the failures that led up to `lastError` began. */
  readonly failingSince: Date | undefined;
  /** When the server last sent a page, an event or a bookmark, or accepted a watch. */
  readonly lastContact: Date | undefined;
  /** Complete lists after the first. */
  readonly relists: number;
  /** Watches accepted after the first. */
  readonly reconnects: number;
  /** Lists and watches that failed, broke or went silent. */
  readonly errors: number;
}

/** Which objects a cache holds. Callers that ask for the same ones share a cache. */
export interface CacheScope<T extends KubeObject = KubeObject> {
  /** The cluster to watch. Default: the operator's. */
  readonly client?: Client;
  /** Default: all namespaces. */
  readonly namespace?: T["metadata"]["namespace"];
  readonly labels?: Selector;
  readonly fields?: FieldSelector;
}

export interface CacheOptions<T extends KubeObject, Name extends string> extends CacheScope<T> {
  readonly indexes?: Indexes<T, Name>;
}

/** An object cut down by a projection. Its `kind` is not the real one, so no client will store it. */
export type Projected<T extends KubeObject, Fields> = {
  readonly apiVersion: T["apiVersion"];
  readonly kind: `Partial<${T["kind"]}>`;
  readonly metadata: T["metadata"];
} & Frozen<Omit<Fields, keyof KubeObject>>;

export interface ProjectionOptions<T extends KubeObject, Fields, Name extends string> extends CacheScope<T> {
  /** Picks the JSON to keep beside `metadata`. Caches are shared only for the very same function. */
  readonly project: (object: T) => Fields;
  // Spelt out: through `Indexes`, the compiler types these functions before it has inferred `Fields`.
  readonly indexes?: { readonly [K in Name]: Index<Projected<T, Fields>> };
}

export interface WaitOptions {
  readonly signal?: AbortSignal;
  /** After this it rejects with a `NotSyncedError`, whose `cause` is the cache's last error. Default: 30,000. */
  readonly timeoutMs?: number;
}

/** What a cache has beside its reads. */
export interface CacheControls<T extends KubeObject> {
  readonly resource: Resource<T>;
  readonly status: CacheStatus;
  /**
   * Calls `listener` after each change, and returns the way to stop that. A failure is logged and a promise
   * is not waited for: work that must be retried or kept in order belongs in a controller.
   */
  subscribe(listener: (change: Change<T>) => unknown): () => void;
  /** Resolves once the cache can be read. */
  whenSynced(options?: WaitOptions): Promise<void>;
  /** Resolves once reads reflect the write that returned `written`, or something later. */
  waitFor(written: Pick<KubeObject, "metadata">, options?: WaitOptions): Promise<void>;
  /** Resolves once the cache shows this object as gone, replaced or being deleted. */
  waitForDeletion(object: Pick<KubeObject, "metadata">, options?: WaitOptions): Promise<void>;
  /**
   * Asks the server whether the kind is still served and its CRD is not being deleted. Deleting a CRD
   * deletes its objects first, so ask this before undoing work because an object has vanished.
   */
  confirmServed(options?: RequestOptions): Promise<boolean>;
}

/** The objects of one kind, frozen and kept current by a watch. Reads never ask the server, so they can lag. */
export interface Cache<T extends KubeObject = KubeObject, Name extends string = never>
  extends StoreReader<T, Name>, CacheControls<T> {}
