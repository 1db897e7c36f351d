import {
  ApiError,
  type Client,
  isApiError,
  type KubeObject,
  messageOf,
  metadataOnly,
  type Resource,
  resourceName,
  type SelectOptions,
  type WatchEvent,
} from "@kubeloom/api";
import { backoffMs } from "./backoff.ts";
import type { CacheHealth } from "./cache-health.ts";
import { follow, type LinkedAbort, pause } from "./signals.ts";
import { isOlder } from "./versions.ts";

export interface Feed {
  readonly client: Client;
  readonly resource: Resource;
  readonly selection: Pick<SelectOptions, "namespace" | "labels" | "fields">;
}

/** Where a reflector puts what the server sends. */
export interface Sink {
  /** The form in which a listed object would be kept. It changes nothing yet. */
  prepare(object: KubeObject, neighbour: KubeObject | undefined): KubeObject;
  replace(objects: readonly KubeObject[], resourceVersion: string): void;
  /** Returns the version from which a watch would go on. */
  apply(event: WatchEvent<KubeObject>): string | undefined;
  healthChanged(): void;
}

/** A watch that brings nothing and ends sooner than this is retried with backoff, so that no server is hammered. */
const shortestWatchMs = 1000;
/** No server is restored from a backup in less time than this. */
const shortestOutageMs = 1000;
/** A healthy watch on most kinds gets a bookmark every minute. */
const suspiciousSilenceMs = 90_000;

function isOutage(error: Error): boolean {
  return isApiError(error, "Unreachable", "Timeout") || (isApiError(error) && (error.code ?? 0) >= 500);
}

/**
 * Follows the server: a list, then one watch after another.
 *
 * After etcd is restored, a watch from our version is accepted but says nothing of what was undone. So a broken
 * or silent watch is followed by a check that the server has not gone back. It may also have passed our version
 * again by then, which no check can see, so an outage long enough for a restore is followed by a list.
 */
export class Reflector {
  /** Whether a list that `refresh` asked for is still to come. */
  refreshing = false;
  readonly #feed: Feed;
  readonly #sink: Sink;
  readonly #health: CacheHealth;
  /** Where the next watch starts. Absent when a list is due. */
  #version: string | undefined;
  /** The first list, held back until the kind proves watchable too. */
  #firstList: (() => void) | undefined;
  /** `list` is put off until a watch is accepted, so that waiting for that costs the server little. */
  #doubt: "none" | "check" | "list" = "none";
  #outageFrom: number | undefined;
  #attempt: LinkedAbort | undefined;

  constructor(feed: Feed, sink: Sink, health: CacheHealth) {
    this.#feed = feed;
    this.#sink = sink;
    this.#health = health;
  }

  /** Drops the watch and lists again. */
  refresh(): void {
    this.refreshing = true;
    this.#attempt?.abort();
  }

  /** Runs until the signal is aborted. It never rejects: a failure is reported, and tried again. */
  async run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      const attempt = (this.#attempt = follow(signal));
      const watch = { openedAt: Infinity, events: 0 };
      let error: Error | undefined;
      try {
        await this.#watch(await this.#startingPoint(attempt.signal), attempt, watch);
      } catch (thrown) {
        if (!attempt.signal.aborted) error = await this.#explain(thrown, attempt.signal);
      }
      attempt.release();
      if (attempt.signal.aborted) continue;

      const lastedMs = performance.now() - watch.openedAt;
      if (watch.events > 0 || lastedMs >= shortestWatchMs) {
        this.#health.provedWorking();
        failures = 0;
      } else failures++;
      if (watch.events === 0 && lastedMs > suspiciousSilenceMs) this.#doubt = "check";
      if (error) this.#fail(error);
      await pause(this.#delayMs(error, failures), signal);
    }
  }

  async #startingPoint(signal: AbortSignal): Promise<string> {
    const version = this.refreshing ? undefined : this.#version;
    if (
      version !== undefined &&
      !(this.#doubt === "check" && (await this.#serverIsBehind(version, signal)))
    ) {
      return version;
    }
    this.#version = undefined;
    return (this.#version = await this.#list(signal));
  }

  async #serverIsBehind(version: string, signal: AbortSignal): Promise<boolean> {
    const { client, resource, selection } = this.#feed;
    // With a label selector, the server might read every object to find the first match.
    const options = { ...selection, labels: undefined, pageSize: 1, retry: false, signal };
    for await (const page of client.pages(metadataOnly(resource), options)) {
      if (page.resourceVersion) return isOlder(page.resourceVersion, version) === true;
    }
    return false;
  }

  /**
   * Changes nothing until the last page has come, so that half a list is never taken for deletions.
   * It never asks for version "0", which may be stale by any amount.
   */
  async #list(signal: AbortSignal): Promise<string> {
    const { client, resource, selection } = this.#feed;
    const objects: KubeObject[] = [];
    const keep = (item: KubeObject) => objects.push(this.#sink.prepare(item, objects.at(-1)));
    let version = "";
    for await (const page of client.pages(resource, { ...selection, managedFields: false, signal })) {
      this.#health.heard();
      version = page.resourceVersion;
      page.items.forEach(keep);
    }
    signal.throwIfAborted();
    this.#health.listed();
    this.#doubt = "none";
    this.#outageFrom = undefined;
    this.refreshing = false;
    const swap = () => {
      this.#sink.replace(objects, version);
      this.#sink.healthChanged();
    };
    if (this.#health.hasSynced) swap();
    else this.#firstList = swap;
    return version;
  }

  async #watch(resourceVersion: string, attempt: LinkedAbort, watch: { openedAt: number; events: number }) {
    const { client, resource, selection } = this.#feed;
    const { signal } = attempt;
    const onOpen = () => {
      if (this.#doubt === "list") {
        this.#version = undefined;
        return attempt.abort();
      }
      watch.openedAt = performance.now();
      this.#doubt = "none";
      this.#outageFrom = undefined;
      this.#health.watching();
      this.#firstList?.();
      this.#firstList = undefined;
      this.#sink.healthChanged();
    };
    const options = { ...selection, managedFields: false, resourceVersion, signal, onOpen };
    for await (const events of client.watchBatches(resource, options)) {
      watch.events += events.length;
      this.#health.heard();
      this.#apply(events, signal);
    }
  }

  #apply(events: readonly WatchEvent<KubeObject>[], signal: AbortSignal): void {
    for (const event of events) if (!signal.aborted) this.#version = this.#sink.apply(event);
  }

  async #explain(thrown: unknown, signal: AbortSignal): Promise<Error> {
    const { client, resource } = this.#feed;
    // Authorization comes before routing, so a kind that is not served can also answer 403.
    if (isApiError(thrown, "Forbidden") && !(await client.discover(resource, { signal }).catch(() => true))) {
      return new ApiError(`the server does not serve ${resourceName(resource)}`, { reason: "NotServed" });
    }
    return thrown instanceof Error ? thrown : new Error(messageOf(thrown));
  }

  #fail(error: Error): void {
    const tooNew =
      isApiError(error) && error.causes.some(({ reason }) => reason === "ResourceVersionTooLarge");
    // A watch's version often expires. A list that does may never get to its end.
    const routine = this.#version !== undefined && isApiError(error, "Expired");
    if (tooNew || isApiError(error, "Expired", "NotServed")) this.#version = undefined;
    if (routine) return;

    if (isApiError(error, "Forbidden")) this.#doubt = "list";
    if (isOutage(error) && this.#doubt !== "list") {
      this.#outageFrom ??= performance.now();
      this.#doubt = performance.now() - this.#outageFrom >= shortestOutageMs ? "list" : "check";
    }
    this.#health.failed(error);
    this.#sink.healthChanged();
  }

  #delayMs(error: Error | undefined, failures: number): number {
    const burdensServer =
      this.#version === undefined && !isApiError(error, "Unreachable", "NotServed", "Forbidden");
    const maxMs = !error ? 1000 : burdensServer ? 30_000 : 5000;
    const askedMs = (isApiError(error) && error.retryAfterMs) || 0;
    return askedMs + (failures === 0 ? 0 : backoffMs({ baseMs: 200, maxMs }, failures));
  }
}
