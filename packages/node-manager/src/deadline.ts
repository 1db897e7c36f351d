/** Timers take 32-bit delays, and a longer one would fire at once. */
const longestDelayMs = 2 ** 31 - 1;

export interface Deadline extends Disposable {
  /** Aborted when the time is up, when the caller's signal is, and on disposal. */
  readonly signal: AbortSignal;
  readonly expired: boolean;
}

/** Without `timeoutMs` the time is never up. */
export function startDeadline(timeoutMs: number | undefined, outer: AbortSignal | undefined): Deadline {
  const own = new AbortController();
  let expired = false;
  const expire = () => {
    expired = true;
    own.abort();
  };
  const timer = timeoutMs === undefined ? undefined : setTimeout(expire, Math.min(timeoutMs, longestDelayMs));
  return {
    signal: outer ? AbortSignal.any([outer, own.signal]) : own.signal,
    get expired() {
      return expired;
    },
    [Symbol.dispose]() {
      clearTimeout(timer);
      own.abort();
    },
  };
}
