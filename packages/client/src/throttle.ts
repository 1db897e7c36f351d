import { type Call, longestTimerMs } from "./call.ts";

export interface RateLimit {
  /** Requests per second, on average. */
  readonly perSecond: number;
  /** How many may go at once after a quiet time. Default: one second's worth. */
  readonly burst?: number;
}

/** Keeps sockets and streams bounded when a caller starts thousands of requests at once. */
const maxInFlight = 200;

/** Lets requests through in order, within the rate limit and the number allowed in flight. */
export class Throttle {
  readonly #perMs: number;
  readonly #burst: number;
  readonly #waiting = new Set<() => void>();
  #tokens: number;
  #filledAt = performance.now();
  #inFlight = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limit: RateLimit | undefined) {
    this.#perMs = (limit?.perSecond ?? 0) / 1000;
    this.#burst = limit ? Math.max(1, limit.burst ?? limit.perSecond) : Infinity;
    this.#tokens = this.#burst;
  }

  /** `undefined` if the request may go at once. Unless this rejects, {@link leave} must follow. */
  enter(call: Call): Promise<void> | undefined {
    if (this.#waiting.size === 0 && this.#take()) return undefined;
    return this.#queue(call);
  }

  leave(): void {
    this.#inFlight--;
    if (this.#waiting.size > 0) this.#admit();
  }

  async #queue(call: Call): Promise<void> {
    let go = () => {};
    const turn = new Promise<void>((resolve) => (go = resolve));
    this.#waiting.add(go);
    this.#admit();
    try {
      await call.wait(turn, "the client's own limit on requests gave no turn");
    } catch (error) {
      // No longer waiting means that the turn came together with the cancellation.
      if (!this.#waiting.delete(go)) this.leave();
      throw error;
    }
  }

  #take(): boolean {
    const now = performance.now();
    this.#tokens = Math.min(this.#burst, this.#tokens + (now - this.#filledAt) * this.#perMs);
    this.#filledAt = now;
    if (this.#inFlight >= maxInFlight || this.#tokens < 1) return false;
    this.#tokens--;
    this.#inFlight++;
    return true;
  }

  #admit(): void {
    for (const go of this.#waiting) {
      if (!this.#take()) break;
      this.#waiting.delete(go);
      go();
    }
    if (this.#timer || this.#waiting.size === 0 || this.#tokens >= 1) return;
    const refill = () => {
      this.#timer = undefined;
      this.#admit();
    };
    this.#timer = setTimeout(refill, Math.min((1 - this.#tokens) / this.#perMs, longestTimerMs)).unref();
  }
}
