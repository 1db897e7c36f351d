import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@kubeloom/api";

export interface EventuallyOptions {
  /** Default: 30,000. */
  readonly timeoutMs?: number;
  /** Default: 25. */
  readonly intervalMs?: number;
  readonly signal?: AbortSignal;
}

/** Calls `check` until it neither throws nor returns `false`, and gives its result. On timeout, gives its last failure. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, intervalMs = 25, signal }: EventuallyOptions = {},
): Promise<Exclude<T, false>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    let failure: unknown = "the check returned false";
    try {
      const result = await check();
      if (result !== false) return result as Exclude<T, false>;
    } catch (error) {
      failure = error;
    }
    if (performance.now() >= deadline) {
      throw new Error(`still failing after ${timeoutMs} ms: ${messageOf(failure)}`, { cause: failure });
    }
    await sleep(intervalMs);
  }
}
