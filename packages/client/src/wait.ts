import { setTimeout } from "node:timers/promises";

/** Waits, or rejects with the signal's own reason. */
export async function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** A wait that doubles with each attempt up to `maxMs`, of which the second half is random. */
export function backoffMs(attempt: number, firstMs: number, maxMs: number): number {
  return (Math.min(firstMs * 2 ** (attempt - 1), maxMs) * (1 + Math.random())) / 2;
}
