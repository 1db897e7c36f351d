import { isApiError, type Logger } from "@kubeloom/api";
import type { CacheStatus } from "./cache.ts";

/** Keeps a cache's status, and logs each trouble once. */
export class CacheHealth {
  state: CacheStatus["state"] = "syncing";
  hasSynced = false;
  lastError: Error | undefined;
  readonly #log: Logger;
  #failingSince: Date | undefined;
  #logged: string | undefined;
  #contactAt: number | undefined;
  #lists = 0;
  #watches = 0;
  #errors = 0;

  constructor(log: Logger) {
    this.#log = log;
  }

  get status(): CacheStatus {
    const { state, hasSynced, lastError } = this;
    return {
      state,
      hasSynced,
      lastError,
      failingSince: lastError && this.#failingSince,
      lastContact: this.#contactAt === undefined ? undefined : new Date(this.#contactAt),
      relists: Math.max(0, this.#lists - 1),
      reconnects: Math.max(0, this.#watches - 1),
      errors: this.#errors,
    };
  }

  heard(): void {
    this.#contactAt = Date.now();
  }

  listed(): void {
    this.#lists++;
  }

  watching(): void {
    this.heard();
    this.#watches++;
    this.state = "synced";
    this.hasSynced = true;
    this.lastError = undefined;
  }

  /** Ends a run of failures. A watch that is accepted and fails at once does not. */
  provedWorking(): void {
    this.#failingSince = this.#logged = undefined;
  }

  failed(error: Error): void {
    this.#errors++;
    this.#failingSince ??= new Date();
    this.lastError = error;
    if (isApiError(error, "NotServed")) this.state = "not-served";
    if (isApiError(error, "Forbidden")) this.state = "forbidden";

    if (error.message === this.#logged) return;
    this.#logged = error.message;
    if (this.state === "not-served" && !this.hasSynced)
      this.#log.info({}, "waiting for the kind to be served");
    else {
      const level = this.state === "forbidden" ? "error" : "warn";
      this.#log[level]({ error: error.message }, "the cache cannot follow the server, retrying");
    }
  }
}
