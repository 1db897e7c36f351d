import { type Backoff, backoffMs } from "./backoff.ts";
import { timerDelay } from "./signals.ts";

export interface QueueStats {
  readonly depth: number;
  readonly adds: number;
  readonly retries: number;
  /** How long each active key has been so. */
  readonly activeMs: readonly number[];
}

/**
 * Keys that need work, first in first out. A key waits in it at most once and is never handed out
 * twice at the same time: one that is added while it is being worked on comes back after `done`.
 */
export class WorkQueue {
  readonly #backoff: Backoff;
  readonly #onReady: () => void;
  #order: string[] = [];
  #head = 0;
  /** Each with the time at which it became so. */
  readonly #waiting = new Map<string, number>();
  readonly #active = new Map<string, number>();
  readonly #delayed = new Map<string, { dueAt: number; timer: NodeJS.Timeout }>();
  readonly #failures = new Map<string, number>();
  #closed = false;
  #adds = 0;
  #retries = 0;

  /** `onReady` is called whenever `take` has one more key to give. */
  constructor(backoff: Backoff, onReady: () => void) {
    this.#backoff = backoff;
    this.#onReady = onReady;
  }

  get active(): number {
    return this.#active.size;
  }

  get stats(): QueueStats {
    const now = performance.now();
    const activeMs = [...this.#active.values()].map((since) => now - since);
    return { depth: this.#waiting.size, adds: this.#adds, retries: this.#retries, activeMs };
  }

  /** Whether any key is waiting, active, or due within `horizonMs`. */
  hasWork(horizonMs: number): boolean {
    const horizon = performance.now() + horizonMs;
    return (
      this.#waiting.size + this.#active.size > 0 ||
      [...this.#delayed.values()].some(({ dueAt }) => dueAt < horizon)
    );
  }

  add(key: string): void {
    if (this.#closed || this.#waiting.has(key)) return;
    this.#adds++;
    this.#waiting.set(key, performance.now());
    if (!this.#active.has(key)) this.#push(key);
  }

  /** Adds the key later. Of several delays for one key, the earliest counts. */
  addAfter(key: string, delayMs: number): void {
    if (!(delayMs > 0)) return this.add(key);
    const dueAt = performance.now() + delayMs;
    if (this.#closed || (this.#delayed.get(key)?.dueAt ?? Infinity) <= dueAt) return;
    this.#cancelDelay(key);
    const fire = () => {
      this.#delayed.delete(key);
      this.add(key);
    };
    this.#delayed.set(key, { dueAt, timer: setTimeout(fire, timerDelay(delayMs)) });
  }

  /** Adds the key after a delay that grows with each call, until `forget`. */
  retry(key: string, atLeastMs = 0): void {
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    this.#retries++;
    this.addAfter(key, Math.max(atLeastMs, backoffMs(this.#backoff, failures)));
  }

  forget(key: string): void {
    this.#failures.delete(key);
  }

  /** The next key, which stays active until `done`. The run that follows stands in for any delayed one. */
  take(): { key: string; waitedMs: number } | undefined {
    const key = this.#order[this.#head];
    if (key === undefined) return undefined;
    // `shift` would move every other key each time.
    if (++this.#head * 2 >= this.#order.length)
      [this.#order, this.#head] = [this.#order.slice(this.#head), 0];
    const now = performance.now();
    const waitedMs = now - (this.#waiting.get(key) ?? now);
    this.#waiting.delete(key);
    this.#cancelDelay(key);
    this.#active.set(key, now);
    return { key, waitedMs };
  }

  done(key: string): void {
    this.#active.delete(key);
    if (this.#waiting.has(key)) this.#push(key);
  }

  /** Drops all pending work and takes no more. */
  close(): void {
    this.#closed = true;
    for (const key of this.#delayed.keys()) this.#cancelDelay(key);
    this.#waiting.clear();
    this.#order = [];
  }

  #push(key: string): void {
    this.#order.push(key);
    this.#onReady();
  }

  #cancelDelay(key: string): void {
    clearTimeout(this.#delayed.get(key)?.timer);
    this.#delayed.delete(key);
  }
}
