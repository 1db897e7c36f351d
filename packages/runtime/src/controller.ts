import {
  type Client,
  isApiError,
  keyOf,
  type KubeObject,
  type Logger,
  messageOf,
  type Ref,
} from "@kubeloom/api";
import type { Change } from "./cache.ts";
import type { EventRecorder } from "./events.ts";
import type { Informer } from "./informer.ts";
import type { Reconciler } from "./reconciler.ts";
import { WorkQueue } from "./work-queue.ts";

export interface Source {
  readonly informer: Informer;
  readonly map: (changed: KubeObject) => Iterable<Ref | { readonly metadata: Ref }>;
  readonly when?: (previous: KubeObject, current: KubeObject) => boolean;
  readonly optional?: boolean;
  readonly delayMs?: number;
}

export interface ControllerSpec {
  readonly name: string;
  readonly concurrency: number;
  readonly primary: Informer;
  readonly sources: readonly Source[];
  readonly reconcile: Reconciler<KubeObject>;
}

export interface ControllerServices {
  readonly client: Client;
  readonly log: Logger;
  readonly recorder: EventRecorder;
  /** Handed to every run. */
  readonly signal: AbortSignal;
}

const retries = { baseMs: 10, maxMs: 300_000 };
/** Runs that never wait would otherwise keep the event loop from reading watches. */
const timeSliceMs = 10;

function refOf(key: string): Ref {
  const slash = key.indexOf("/");
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

/** Turns changes into keys, and keys into runs of one reconciler. */
export class Controller {
  readonly #spec: ControllerSpec;
  readonly #services: ControllerServices;
  readonly #log: Logger;
  readonly #queue = new WorkQueue(retries, () => this.#schedule());
  readonly #runs = new Set<Promise<void>>();
  /** Whether its caches allow it to reconcile. */
  #ready = false;
  #scheduled = false;
  #sliceEnd = 0;
  #started = 0;

  constructor(spec: ControllerSpec, services: ControllerServices) {
    this.#spec = spec;
    this.#services = services;
    this.#log = services.log.child({ controller: spec.name });
    for (const source of spec.sources) {
      source.informer.subscribe((change) => this.#onChange(source, change));
      source.informer.onStateChange(() => this.#onCacheState());
    }
    this.#onCacheState();
  }

  /** How many runs it has started. */
  get started(): number {
    return this.#started;
  }

  hasWork(horizonMs: number): boolean {
    return this.#ready ? this.#queue.hasWork(horizonMs) : this.#runs.size > 0;
  }

  /** Starts no more runs, and resolves when those under way have ended. */
  async stop(): Promise<void> {
    this.#queue.close();
    await Promise.all(this.#runs);
  }

  #onCacheState(): void {
    this.#ready = this.#spec.sources.every(({ informer: { status }, optional }) =>
      optional ? status.state !== "syncing" : status.state === "synced",
    );
    if (this.#ready) this.#enqueueAll();
  }

  #enqueueAll(): void {
    for (const { metadata } of this.#spec.primary.list()) this.#queue.add(keyOf(metadata));
    this.#schedule();
  }

  #onChange({ informer, map, when, delayMs = 0 }: Source, change: Change<KubeObject>): void {
    // Every object is enqueued when a cache becomes synced, so until then nothing is lost.
    if (!this.#ready || informer.status.state !== "synced") return;
    const enqueue = (changed: KubeObject) => {
      for (const target of map(changed)) {
        this.#queue.addAfter(keyOf("metadata" in target ? target.metadata : target), delayMs);
      }
    };
    try {
      if (change.type === "updated") {
        if (when && !when(change.previous, change.object)) return;
        enqueue(change.previous);
      }
      enqueue(change.object);
    } catch (error) {
      this.#log.error(
        { error: messageOf(error) },
        "cannot tell what a change affects, reconciling everything",
      );
      this.#enqueueAll();
    }
  }

  /** Deferred, so that the changes that arrive together are all in the cache before a run sees one. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#sliceEnd = performance.now() + timeSliceMs;
      this.#startRuns();
    });
  }

  #startRuns(): void {
    while (this.#ready && this.#queue.active < this.#spec.concurrency) {
      if (performance.now() > this.#sliceEnd) return this.#schedule();
      const key = this.#queue.take();
      if (key === undefined) return;
      this.#started++;
      const run = this.#run(key).then(() => {
        this.#runs.delete(run);
        this.#queue.done(key);
        this.#startRuns();
      });
      this.#runs.add(run);
    }
  }

  async #run(key: string): Promise<void> {
    const object = this.#spec.primary.get(refOf(key));
    if (!object) return this.#queue.forget(key);
    const { client, recorder, signal } = this.#services;
    const log = this.#log.child({ key });
    try {
      const result = await this.#spec.reconcile(object, {
        client,
        signal,
        log,
        events: recorder.about(object, signal),
      });
      this.#queue.forget(key);
      if (result?.requeueAfterMs !== undefined) this.#queue.addAfter(key, result.requeueAfterMs);
    } catch (error) {
      const fields = { error: messageOf(error) };
      const name = error instanceof Error ? error.name : undefined;
      if (name === "TerminalError") {
        log.error(fields, "reconcile failed, and waits for a change");
        return this.#queue.forget(key);
      }
      const routine = signal.aborted || name === "NotSyncedError" || isApiError(error, "Conflict");
      log[routine ? "debug" : "error"](fields, "reconcile failed, retrying");
      this.#queue.retry(key, isApiError(error) ? error.retryAfterMs : undefined);
    }
  }
}
