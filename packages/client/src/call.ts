import { setMaxListeners } from "node:events";
import { ApiError } from "@kubeloom/api";

/** Node runs a longer timer at once. */
export const longestTimerMs = 2 ** 31 - 1;

/**
 * The deadline and abort signal of one request, through all its attempts. It is far cheaper than an
 * `AbortSignal` of its own, and its timer is what keeps the process alive.
 */
export class Call {
  readonly action: string;
  readonly #signal: AbortSignal | undefined;
  readonly #abort = () => this.cancel(this.#signal?.reason);
  #cancelled: { readonly error: unknown } | undefined;
  #onCancel: ((error: unknown) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #timeoutMs = 0;
  #expiresAt = 0;
  #lacking = "no answer";

  constructor(action: string, timeoutMs: number, signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    this.action = action;
    this.#signal = signal;
    if (signal) {
      // One signal often covers many requests at once, which Node would report as a leak.
      setMaxListeners(0, signal);
      signal.addEventListener("abort", this.#abort);
    }
    this.expireIn(timeoutMs);
  }

  get cancelled(): boolean {
    return this.#cancelled !== undefined;
  }

  /** Why it was cancelled. */
  get reason(): unknown {
    return this.#cancelled?.error;
  }

  get remainingMs(): number {
    return this.#expiresAt - performance.now();
  }

  throwIfCancelled(): void {
    if (this.#cancelled) throw this.#cancelled.error;
  }

  cancel(error: unknown): void {
    if (this.#cancelled) return;
    this.#cancelled = { error };
    this.release();
    this.#onCancel?.(error);
  }

  /** Says how to stop the step that is under way, in place of the step before. */
  onCancel(handler: (error: unknown) => void): void {
    this.#onCancel = handler;
    if (this.#cancelled) handler(this.#cancelled.error);
  }

  /** Waits for something that goes on without us. `lacking` completes "… within 500 ms" if time runs out. */
  async wait<T>(promise: Promise<T>, lacking: string, onCancel?: () => void): Promise<T> {
    this.#lacking = lacking;
    try {
      return await new Promise<T>((resolve, reject) => {
        promise.then(resolve, reject);
        this.onCancel((error) => {
          onCancel?.();
          reject(error);
        });
      });
    } finally {
      this.#lacking = "no answer";
    }
  }

  sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout;
    const slept = new Promise<void>((resolve) => (timer = setTimeout(resolve, ms)));
    return this.wait(slept, "no answer", () => clearTimeout(timer));
  }

  expireIn(timeoutMs: number): void {
    this.#timeoutMs = timeoutMs;
    this.#startClock(timeoutMs);
  }

  /** Stops the clock, and returns the function that starts it again. */
  pause(): () => void {
    const { remainingMs } = this;
    clearTimeout(this.#timer);
    return () => this.#startClock(remainingMs);
  }

  /** For a call that is over. */
  release(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener("abort", this.#abort);
  }

  #startClock(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#cancelled) return;
    this.#expiresAt = performance.now() + ms;
    const expire = () => {
      const message = `cannot ${this.action}: ${this.#lacking} within ${this.#timeoutMs} ms`;
      this.cancel(new ApiError(message, { reason: "Timeout" }));
    };
    this.#timer = setTimeout(expire, Math.min(Math.max(ms, 0), longestTimerMs));
  }
}
