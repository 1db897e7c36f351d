import { setTimeout as sleep } from "node:timers/promises";

/** The nearest delay that a timer takes. Given a longer one, it would fire at once. */
export function timerDelay(delayMs: number): number {
  return Math.min(Math.max(delayMs, 0), 2 ** 31 - 1);
}

/** Waits, but no longer than until the signal is aborted. It never rejects. */
export function pause(delayMs: number, signal: AbortSignal): Promise<void> {
  return sleep(timerDelay(delayMs), undefined, { signal }).catch(() => {});
}

export interface LinkedAbort {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
  /** Stops following the other signals. */
  release(): void;
}

/** A signal that follows others. With `AbortSignal.any`, a long-lived one keeps a record of every follower. */
export function follow(...signals: AbortSignal[]): LinkedAbort {
  const controller = new AbortController();
  const relay = () => controller.abort(signals.find(({ aborted }) => aborted)?.reason);
  if (signals.some(({ aborted }) => aborted)) relay();
  else for (const signal of signals) signal.addEventListener("abort", relay);
  return {
    signal: controller.signal,
    abort: (reason) => controller.abort(reason),
    release() {
      for (const signal of signals) signal.removeEventListener("abort", relay);
    },
  };
}

/** Resolves when the signal is aborted or, without one, on SIGTERM or SIGINT. A second of those kills as usual. */
export function stopRequested(signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    if (signal) return signal.addEventListener("abort", () => resolve(), { once: true });
    const stop = () => {
      process.off("SIGTERM", stop).off("SIGINT", stop);
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}
