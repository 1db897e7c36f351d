import { keyOf, type KubeObject, type Logger, messageOf, type WatchEvent } from "@kubeloom/api";
import { createStore, type Store } from "@kubeloom/indexers";
import { CacheHealth } from "./cache-health.ts";
import type { Change } from "./cache.ts";
import { NotSyncedError } from "./errors.ts";
import { toCached } from "./freeze.ts";
import { type Feed, Reflector, type Sink } from "./reflector.ts";
import type { LinkedAbort } from "./signals.ts";
import { Waiters } from "./waiters.ts";

export type Projection = (object: KubeObject) => object;

export interface InformerOptions {
  /** Tells this cache from the operator's others, in logs, probes and metrics. */
  readonly name: string;
  readonly log: Logger;
  readonly project: Projection | undefined;
  readonly lifetime: LinkedAbort;
}

/** A store that is kept in step with the server, and tells its listeners what changed. */
export class Informer implements Sink {
  readonly name: string;
  readonly feed: Feed;
  readonly store: Store<KubeObject, string>;
  readonly health: CacheHealth;
  readonly waiters: Waiters;
  /** Whether its objects lack fields that the server has. */
  readonly partial: boolean;
  /** The store reflects every write up to this version. */
  version: string | undefined;
  readonly #log: Logger;
  readonly #project: Projection | undefined;
  readonly #lifetime: LinkedAbort;
  readonly #reflector: Reflector;
  readonly #listeners = new Set<(change: Change<KubeObject>) => unknown>();
  readonly #healthListeners = new Set<() => void>();

  constructor(feed: Feed, { name, log, project, lifetime }: InformerOptions) {
    this.name = name;
    this.feed = feed;
    this.partial = project !== undefined || feed.resource.metadataOnly === true;
    this.#log = log.child({ cache: name });
    this.#project = project;
    this.#lifetime = lifetime;
    this.store = createStore<KubeObject, string>(feed.resource, {
      onError: (error) => this.#log.error({ error: error.message }, "an index function failed"),
    });
    this.health = new CacheHealth(this.#log);
    this.waiters = new Waiters(lifetime.signal);
    this.#reflector = new Reflector(feed, this, this.health);
  }

  /** Its state, except that a cache that is being refreshed is not to be acted on yet. */
  get state(): CacheHealth["state"] {
    return this.#reflector.refreshing && this.health.state === "synced" ? "syncing" : this.health.state;
  }

  run(): Promise<void> {
    return this.#reflector.run(this.#lifetime.signal);
  }

  /** Lists again, so that it holds everything that was written before this call. */
  refresh(): void {
    this.#reflector.refresh();
    this.healthChanged();
  }

  /** Stops it for good. Reads then throw, since they would be silently out of date. */
  remove(): void {
    const error = new NotSyncedError("it was removed from its operator");
    this.#lifetime.abort(error);
    this.#lifetime.release();
    Object.assign(this.health, { state: "syncing", hasSynced: false, lastError: error });
    for (const { metadata } of this.store.list()) this.store.delete(metadata);
  }

  subscribe(listener: (change: Change<KubeObject>) => unknown): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  onHealthChange(listener: () => void): void {
    this.#healthListeners.add(listener);
  }

  healthChanged(): void {
    for (const listener of this.#healthListeners) listener();
    this.waiters.wakeAll();
  }

  prepare(object: KubeObject, neighbour?: KubeObject): KubeObject {
    const kept = this.#project ? this.#projected(object, this.#project) : object;
    return toCached(kept, this.store.get(object.metadata) ?? neighbour);
  }

  replace(objects: readonly KubeObject[], version: string): void {
    const changes: Change<KubeObject>[] = [];
    if (this.store.size > 0) {
      const present = new Set(objects.map(({ metadata }) => keyOf(metadata)));
      for (const object of this.store.list()) {
        if (present.has(keyOf(object.metadata))) continue;
        this.store.delete(object.metadata);
        changes.push({ type: "deleted", object });
      }
    }
    // Told only afterwards, so that no listener sees half of a list.
    const collect = (change: Change<KubeObject>) => void changes.push(change);
    for (const object of objects) this.#put(object, collect);
    this.version = version;
    for (const change of changes) this.#emit(change);
    this.waiters.wakeAll();
  }

  apply(event: WatchEvent<KubeObject>): string | undefined {
    if (event.type === "BOOKMARK") {
      this.version = event.resourceVersion;
      this.waiters.wakeAll();
      return this.version;
    }
    const object = this.prepare(event.object);
    this.version = object.metadata.resourceVersion;
    if (event.type !== "DELETED") this.#put(object, this.#emit);
    else if (this.store.delete(object.metadata)) this.#emit({ type: "deleted", object });
    if (!this.waiters.isEmpty) this.waiters.wake(keyOf(object.metadata));
    return this.version;
  }

  #put(object: KubeObject, tell: (change: Change<KubeObject>) => void): void {
    const previous = this.store.set(object);
    if (previous === object) return;
    if (previous && previous.metadata.uid === object.metadata.uid)
      return tell({ type: "updated", object, previous });
    if (previous) tell({ type: "deleted", object: previous });
    tell({ type: "added", object });
  }

  #projected(object: KubeObject, project: Projection): KubeObject {
    const { apiVersion, kind, metadata } = object;
    let fields: object = {};
    try {
      // Copied as JSON, because it is about to be frozen and may hold the caller's own values.
      fields = JSON.parse(JSON.stringify(project(object))) as object;
    } catch (error) {
      this.#report(object, error, "the projection failed, keeping only the metadata");
    }
    return { ...fields, apiVersion, kind: `Partial<${kind}>`, metadata };
  }

  readonly #emit = (change: Change<KubeObject>): void => {
    for (const listener of this.#listeners) {
      try {
        const result = listener(change);
        if (result instanceof Promise)
          result.catch((error) => this.#report(change.object, error, "a listener failed"));
      } catch (error) {
        this.#report(change.object, error, "a listener failed");
      }
    }
  };

  #report({ metadata }: KubeObject, error: unknown, message: string): void {
    this.#log.error({ key: keyOf(metadata), error: messageOf(error) }, message);
  }
}
