import { isApiError, keyOf, type KubeObject, type Logger, messageOf, type Ref } from "@kubeloom/api";
import type { CacheEntry } from "./cache-set.ts";
import type { Change } from "./cache.ts";
import { isNotSyncedError, isTerminalError } from "./errors.ts";
import type { EventRecorder } from "./events.ts";
import type { Informer } from "./informer.ts";
import type { Predicate } from "./predicates.ts";
import type { Reconciler } from "./reconciler.ts";
import { runContext } from "./run-context.ts";
import type { Term } from "./term.ts";
import { WorkQueue } from "./work-queue.ts";

export interface Source {
  readonly informer: Informer;
  readonly map: (changed: KubeObject) => Iterable<Ref | { readonly metadata: Ref }>;
  readonly when?: Predicate<KubeObject>;
  readonly optional?: boolean;
  readonly delayMs?: number;
}

export interface ControllerSpec {
  readonly name: string;
  readonly concurrency: number;
  readonly primary: CacheEntry;
  readonly when: Predicate<KubeObject> | undefined;
  readonly sources: readonly Source[];
  readonly reconcile: Reconciler<KubeObject>;
}

export type Outcome = "success" | "requeue_after" | "error" | "conflict" | "terminal";

export interface RunReport {
  readonly controller: string;
  readonly outcome: Outcome;
  readonly waitedMs: number;
  readonly tookMs: number;
}

export interface ControllerServices {
  readonly log: Logger;
  readonly recorder: EventRecorder;
  readonly inShard: (object: KubeObject) => boolean;
  readonly onRun: (report: RunReport) => void;
}

const retries = { baseMs: 10, maxMs: 300_000 };
/** Runs that never wait would otherwise keep the event loop from reading watches and renewing the Lease. */
const timeSliceMs = 10;

function refOf(key: string): Ref {
  const slash = key.indexOf("/");
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

/** Turns changes into keys, and keys into runs of one reconciler. */
export class Controller {
  readonly name: string;
  readonly concurrency: number;
  /** Its own kind first. */
  readonly sources: readonly Source[];
  /** One queue for all terms, so that a run left over from a lost term still holds its key. */
  readonly queue = new WorkQueue(retries, () => this.#schedule());
  /** How many runs it has started. */
  started = 0;
  readonly #spec: ControllerSpec;
  readonly #services: ControllerServices;
  readonly #log: Logger;
  readonly #runs = new Set<Promise<void>>();
  /** The state of each source when it was last looked at. */
  readonly #states = new Map<Source, Informer["state"]>();
  #term: Term | undefined;
  #cachesReady = false;
  #scheduled = false;
  #sliceEnd = 0;

  constructor(spec: ControllerSpec, services: ControllerServices) {
    ({ name: this.name, concurrency: this.concurrency } = spec);
    this.#spec = spec;
    this.#services = services;
    this.#log = services.log.child({ controller: spec.name });
    const when: Predicate<KubeObject> = (previous, current) =>
      previous.metadata.deletionTimestamp !== current.metadata.deletionTimestamp ||
      services.inShard(previous) !== services.inShard(current) ||
      (spec.when?.(previous, current) ?? true);
    this.sources = [{ informer: spec.primary.informer, map: (object) => [object], when }, ...spec.sources];
    for (const source of this.sources) {
      source.informer.subscribe((change) => this.#onChange(source, change));
      source.informer.onHealthChange(() => this.#onCacheHealth());
    }
    this.#onCacheHealth();
  }

  hasWork(horizonMs: number): boolean {
    return this.#activeTerm ? this.queue.hasWork(horizonMs) : this.#runs.size > 0;
  }

  /** Reconciles every object, and then each change, until the term ends. */
  begin(term: Term): void {
    this.#term = term;
    this.#enqueueAll();
  }

  /** Starts no more runs, and resolves when those under way have ended. */
  async stop(): Promise<void> {
    this.queue.close();
    await Promise.all(this.#runs);
  }

  /** The term, while that and its caches allow it to reconcile. */
  get #activeTerm(): Term | undefined {
    return this.#cachesReady && !this.#term?.signal.aborted ? this.#term : undefined;
  }

  #onCacheHealth(): void {
    if (this.sources.every((source) => this.#states.get(source) === source.informer.state)) return;
    for (const source of this.sources) this.#states.set(source, source.informer.state);
    this.#cachesReady = this.sources.every(({ informer: { state }, optional }) =>
      optional ? state !== "syncing" : state === "synced",
    );
    this.#enqueueAll();
  }

  #enqueueAll(): void {
    if (!this.#activeTerm) return;
    for (const { metadata } of this.#spec.primary.informer.store.list()) this.queue.add(keyOf(metadata));
    this.#schedule();
  }

  #onChange(source: Source, change: Change<KubeObject>): void {
    // Every object is enqueued when a term begins or a cache becomes synced, so until then nothing is lost.
    if (!this.#activeTerm || this.#states.get(source) !== "synced") return;
    const { map, when, delayMs = 0 } = source;
    const enqueue = (changed: KubeObject) => {
      for (const target of map(changed)) {
        this.queue.addAfter(keyOf("metadata" in target ? target.metadata : target), delayMs);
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
    const term = this.#activeTerm;
    while (term && this.queue.active < this.concurrency && !term.isOver()) {
      const startedAt = performance.now();
      if (startedAt > this.#sliceEnd) return this.#schedule();
      const next = this.queue.take();
      if (!next) return;
      const { key, waitedMs } = next;
      const object = this.#spec.primary.informer.store.get(refOf(key));
      if (!object || !this.#services.inShard(object)) {
        this.queue.forget(key);
        this.queue.done(key);
        continue;
      }
      this.started++;
      const run = this.#run(key, object, term).then((outcome) => {
        this.#services.onRun({
          controller: this.name,
          outcome,
          waitedMs,
          tookMs: performance.now() - startedAt,
        });
        this.#runs.delete(run);
        this.queue.done(key);
        this.#startRuns();
      });
      this.#runs.add(run);
    }
  }

  async #run(key: string, object: KubeObject, term: Term): Promise<Outcome> {
    const { primary, reconcile } = this.#spec;
    const context = runContext(object, { primary, term, log: this.#log, recorder: this.#services.recorder });
    try {
      const delayMs = (await reconcile(object, context))?.requeueAfterMs;
      this.queue.forget(key);
      if (delayMs === undefined) return "success";
      this.queue.addAfter(key, delayMs);
      return "requeue_after";
    } catch (error) {
      const fields = { error: messageOf(error) };
      if (isTerminalError(error)) {
        context.log.error(fields, "reconcile failed, and waits for a change");
        this.queue.forget(key);
        return "terminal";
      }
      const conflict = isApiError(error, "Conflict");
      const routine = conflict || term.signal.aborted || isNotSyncedError(error);
      context.log[routine ? "debug" : "error"](fields, "reconcile failed, retrying");
      this.queue.retry(key, isApiError(error) ? error.retryAfterMs : undefined);
      return conflict ? "conflict" : "error";
    }
  }
}
