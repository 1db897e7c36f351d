import type { WaitOptions } from "./cache.ts";
import { follow, timerDelay } from "./signals.ts";

export interface Goal {
  /** The key of the object whose changes can make it hold. */
  readonly key: string;
  readonly holds: () => boolean;
  readonly timeoutError: (timeoutMs: number) => Error;
}

/** Callers that wait for something to hold of a cache, filed by key so that a change wakes only its own. */
export class Waiters {
  readonly #byKey = new Map<string, Set<() => void>>();
  readonly #closed: AbortSignal;

  constructor(closed: AbortSignal) {
    this.#closed = closed;
  }

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  async wait({ key, holds, timeoutError }: Goal, { signal, timeoutMs = 30_000 }: WaitOptions): Promise<void> {
    signal?.throwIfAborted();
    if (holds()) return;
    const ended = follow(this.#closed, ...(signal ? [signal] : []));
    ended.signal.throwIfAborted();
    const timer = setTimeout(() => ended.abort(timeoutError(timeoutMs)), timerDelay(timeoutMs));
    const checks = this.#byKey.get(key) ?? new Set();
    let check = () => {};
    try {
      await new Promise<void>((resolve, reject) => {
        ended.signal.addEventListener("abort", () => reject(ended.signal.reason));
        check = () => holds() && resolve();
        this.#byKey.set(key, checks.add(check));
      });
    } finally {
      clearTimeout(timer);
      ended.release();
      checks.delete(check);
      if (checks.size === 0) this.#byKey.delete(key);
    }
  }

  wake(key: string): void {
    for (const check of this.#byKey.get(key) ?? []) check();
  }

  wakeAll(): void {
    for (const key of this.#byKey.keys()) this.wake(key);
  }
}
