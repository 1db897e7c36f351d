import type { KubeObject, RequestOptions, Resource } from "@kubeloom/api";
import type { StoreReader } from "@kubeloom/indexers";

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
}

/** The objects of one kind, frozen and kept current by a watch. Reads never ask the server, so they can lag. */
export interface Cache<T extends KubeObject = KubeObject, Name extends string = never> extends StoreReader<
  T,
  Name
> {
  readonly resource: Resource<T>;
  readonly status: CacheStatus;
  /** Calls `listener` after each change, and returns the way to stop that. */
  subscribe(listener: (change: Change<T>) => void): () => void;
  /**
   * Asks the server whether the kind is still served and its CRD is not being deleted. Deleting a CRD
   * deletes its objects first, so ask this before undoing work because an object has vanished.
   */
  confirmServed(options?: RequestOptions): Promise<boolean>;
}
