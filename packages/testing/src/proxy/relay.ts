import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

/** Writes to `to` in order, each piece no sooner than its delay. Delays overlap, as on a long wire. */
export class Relay {
  readonly #to: Writable;
  #last = Promise.resolve();

  constructor(to: Writable) {
    this.#to = to;
  }

  /** Runs `step` once all earlier ones have run and `delayMs` have passed from now. */
  after(delayMs: number, step: (to: Writable) => unknown): void {
    const due = delayMs > 0 && sleep(delayMs, undefined, { ref: false });
    this.#last = Promise.all([this.#last, due]).then(async () => {
      if (!this.#to.destroyed && !this.#to.writableEnded) await step(this.#to);
    });
  }
}

/** Ignores a stream's errors. A broken stream also closes, and that is what the proxy acts on. */
export function quiet<T extends Readable | Writable>(stream: T): T {
  stream.on("error", () => {});
  return stream;
}
