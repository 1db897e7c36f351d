import type { Socket } from "node:net";

/** A stream counts as steady after `steadyReads` reads in a row that each came within this time of the last. */
const quickMs = 20;
const steadyReads = 8;
/** Each further read makes the rests this much longer. A request or a full read starts the count again. */
const restStepMs = 5;
const longestRestMs = 50;
/** A read this large is worth waking for, and more is likely to be waiting. */
const fullReadBytes = 128 * 1024;

/**
 * HTTP/2 reads from the socket's native handle, so `pause` has no effect. These two methods are not
 * documented: on a Node without them, events are simply read as they come.
 */
type NativeSocket = Socket & { readonly _handle?: { readStop?(): void; readStart?(): void } | null };

/**
 * Waking the process for an event costs more than handling it. So while a connection carries nothing but a
 * steady stream of watch events, they are left to gather in the kernel between reads.
 */
export class Pacer {
  readonly #socket: NativeSocket;
  #held = 0;
  #quickReads = 0;
  #lastReadAt = 0;
  #bytes = 0;
  #rest: NodeJS.Timeout | undefined;

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  /** Reads without delay until `release`, as someone is waiting for a reply. */
  hold(): void {
    this.#held++;
    this.#quickReads = 0;
    this.#wake();
  }

  release(): void {
    this.#held--;
  }

  readonly onWatchData = (chunk: Buffer): void => {
    // Once for all that arrives in this turn of the event loop.
    if (this.#bytes === 0) setImmediate(this.#afterRead);
    this.#bytes += chunk.length;
  };

  readonly #afterRead = (): void => {
    const now = performance.now();
    const quick = now - this.#lastReadAt < quickMs && this.#bytes < fullReadBytes && this.#held === 0;
    this.#quickReads = quick ? this.#quickReads + 1 : 0;
    this.#lastReadAt = now;
    const restMs = Math.min((this.#quickReads - steadyReads) * restStepMs, longestRestMs);
    if (restMs > 0 && !this.#rest) {
      this.#socket._handle?.readStop?.();
      this.#rest = setTimeout(this.#wake, restMs);
    }
    this.#bytes = 0;
  };

  readonly #wake = (): void => {
    if (!this.#rest) return;
    clearTimeout(this.#rest);
    this.#rest = undefined;
    this.#lastReadAt = performance.now();
    if (!this.#socket.destroyed) this.#socket._handle?.readStart?.();
  };
}
