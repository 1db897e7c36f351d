export interface Backoff {
  readonly baseMs: number;
  readonly maxMs: number;
}

/** The wait after the nth failure in a row: it doubles up to the cap, less up to a fifth at random. */
export function backoffMs({ baseMs, maxMs }: Backoff, failures: number, random = Math.random): number {
  return Math.min(baseMs * 2 ** (failures - 1), maxMs) * (1 - random() / 5);
}
