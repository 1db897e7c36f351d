import { setTimeout as sleep } from "node:timers/promises";
import {
  ApiError,
  type Client,
  isApiError,
  keyOf,
  type KubeObject,
  type Logger,
  messageOf,
  metadataOnly,
  type Ref,
  type RequestOptions,
  type Resource,
  resourceName,
} from "@kubeloom/api";
import { createStore, type Indexes, type LookupOptions, type Query, type Store } from "@kubeloom/indexers";
import { backoffMs } from "./backoff.ts";
import type { Cache, CacheStatus, Change } from "./cache.ts";
import { NotSyncedError } from "./errors.ts";
import { toCached } from "./freeze.ts";

const afterFailure = { baseMs: 200, maxMs: 30_000 };
const whileUnavailable = { baseMs: 200, maxMs: 5_000 };
/** A watch that ends sooner than this counts as failed, so that a broken server is not hammered. */
const shortestWatchMs = 1000;

/** Keeps a store in step with the server: a list, then one watch after another. */
export class Informer implements Cache<KubeObject, string> {
  readonly resource: Resource;
  readonly #client: Client;
  readonly #log: Logger;
  readonly #store: Store<KubeObject, string>;
  readonly #listeners = new Set<(change: Change<KubeObject>) => void>();
  readonly #stateListeners = new Set<() => void>();
  #status: CacheStatus = { state: "syncing", hasSynced: false, lastError: undefined };
  /** Where the next watch starts. Absent when a list is due. */
  #resourceVersion: string | undefined;

  constructor(resource: Resource, { client, log }: { client: Client; log: Logger }) {
    this.resource = resource;
    this.#client = client;
    this.#log = log.child({ resource: resourceName(resource) });
    this.#store = createStore<KubeObject, string>(resource);
  }

  get status(): CacheStatus {
    return this.#status;
  }

  get size(): number {
    return this.#readable().size;
  }

  get(ref: Ref): KubeObject | undefined {
    return this.#readable().get(ref);
  }

  list(query?: Query): KubeObject[] {
    return this.#readable().list(query);
  }

  readonly by = (index: string, key: string | undefined, options?: LookupOptions): KubeObject[] =>
    this.#readable().by(index, key, options);

  addIndexes(indexes: Indexes<KubeObject>): void {
    this.#store.addIndexes(indexes);
  }

  subscribe(listener: (change: Change<KubeObject>) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  onStateChange(listener: () => void): void {
    this.#stateListeners.add(listener);
  }

  async confirmServed(options?: RequestOptions): Promise<boolean> {
    const served = await this.#client.discover(this.resource, options);
    // Discovery drops the verb `create` from a kind whose CRD is terminating.
    return served?.verbs.includes("create") ?? false;
  }

  /** Whether the cache shows what the server would list now. */
  async isCurrent(options: RequestOptions): Promise<boolean> {
    try {
      const listed = await this.#client.list(metadataOnly(this.resource), options);
      const isCached = ({ metadata }: KubeObject) =>
        this.#store.get(metadata)?.metadata.resourceVersion === metadata.resourceVersion;
      return this.#status.state === "synced" && listed.length === this.#store.size && listed.every(isCached);
    } catch (error) {
      if (!isApiError(error, "NotServed", "Forbidden")) throw error;
      return this.#status.state === "not-served" || this.#status.state === "forbidden";
    }
  }

  /** Runs until the signal is aborted. It never rejects: a failure is reported, and tried again. */
  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      let waitAtLeastMs = 0;
      let watchedFrom = Infinity;
      try {
        this.#resourceVersion ??= await this.#relist(signal);
        watchedFrom = performance.now();
        await this.#watch(signal);
      } catch (error) {
        if (signal.aborted) return;
        await this.#fail(error, signal);
        waitAtLeastMs = (isApiError(error) && error.retryAfterMs) || 0;
      }
      failures = performance.now() - watchedFrom < shortestWatchMs ? failures + 1 : 0;
      const unavailable = this.#status.state === "not-served" || this.#status.state === "forbidden";
      const waitMs = failures === 0 ? 0 : backoffMs(unavailable ? whileUnavailable : afterFailure, failures);
      await sleep(waitAtLeastMs + waitMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Changes nothing until the last page has come, so that half a list is never taken for deletions. */
  async #relist(signal: AbortSignal): Promise<string | undefined> {
    const listed: KubeObject[] = [];
    let resourceVersion;
    for await (const page of this.#client.pages(this.resource, { signal })) {
      resourceVersion = page.resourceVersion;
      for (const item of page.items)
        listed.push(toCached(item, this.#store.get(item.metadata) ?? listed.at(-1)));
    }

    const changes: Change<KubeObject>[] = [];
    if (this.#store.size > 0) {
      const present = new Set(listed.map(({ metadata }) => keyOf(metadata)));
      for (const object of this.#store.list()) {
        if (present.has(keyOf(object.metadata))) continue;
        this.#store.delete(object.metadata);
        changes.push({ type: "deleted", object });
      }
    }
    for (const object of listed) changes.push(...this.#put(object));
    this.#emit(changes);
    return resourceVersion;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const onOpen = () => this.#setStatus("synced", undefined);
    const options = { resourceVersion: this.#resourceVersion, signal, onOpen };
    for await (const event of this.#client.watch(this.resource, options)) {
      if (event.type === "BOOKMARK") {
        this.#resourceVersion = event.resourceVersion;
        continue;
      }
      const object = toCached(event.object, this.#store.get(event.object.metadata));
      if (event.type !== "DELETED") this.#emit(this.#put(object));
      else if (this.#store.delete(object.metadata)) this.#emit([{ type: "deleted", object }]);
      this.#resourceVersion = object.metadata.resourceVersion;
    }
  }

  #put(object: KubeObject): Change<KubeObject>[] {
    const previous = this.#store.set(object);
    if (previous === object) return [];
    if (!previous) return [{ type: "added", object }];
    if (previous.metadata.uid === object.metadata.uid) return [{ type: "updated", object, previous }];
    return [
      { type: "deleted", object: previous },
      { type: "added", object },
    ];
  }

  #emit(changes: readonly Change<KubeObject>[]): void {
    for (const change of changes) {
      for (const listener of this.#listeners) {
        try {
          listener(change);
        } catch (error) {
          this.#log.error(
            { key: keyOf(change.object.metadata), error: messageOf(error) },
            "a listener failed",
          );
        }
      }
    }
  }

  async #fail(thrown: unknown, signal: AbortSignal): Promise<void> {
    let error = thrown instanceof Error ? thrown : new Error(messageOf(thrown));
    // Authorization comes before routing, so a kind that is not served can also answer 403.
    if (
      isApiError(error, "Forbidden") &&
      !(await this.#client.discover(this.resource, { signal }).catch(() => true))
    ) {
      error = new ApiError(`the server does not serve ${resourceName(this.resource)}`, {
        reason: "NotServed",
      });
    }
    const tooNew =
      isApiError(error) && error.causes.some(({ reason }) => reason === "ResourceVersionTooLarge");
    if (tooNew || isApiError(error, "Expired", "NotServed", "Forbidden")) this.#resourceVersion = undefined;

    if (isApiError(error, "Expired")) this.#log.debug({}, "the version has expired, listing again");
    else if (isApiError(error, "NotServed")) this.#setStatus("not-served", error);
    else if (isApiError(error, "Forbidden")) this.#setStatus("forbidden", error);
    else this.#setStatus(this.#status.state, error);
  }

  #setStatus(state: CacheStatus["state"], lastError: Error | undefined): void {
    const before = this.#status;
    this.#status = { state, hasSynced: before.hasSynced || state === "synced", lastError };
    if (lastError && lastError.message !== before.lastError?.message) {
      if (state === "not-served" && !before.hasSynced)
        this.#log.info({}, "waiting for the kind to be served");
      else this.#log.warn({ error: lastError.message }, "the cache cannot follow the server, retrying");
    }
    if (state !== before.state) for (const listener of this.#stateListeners) listener();
  }

  #readable(): Store<KubeObject, string> {
    const { hasSynced, lastError } = this.#status;
    if (hasSynced) return this.#store;
    const why = lastError ? `: ${lastError.message}` : "";
    throw new NotSyncedError(`the cache of ${resourceName(this.resource)} has not synced yet${why}`);
  }
}
