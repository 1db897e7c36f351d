import type { Readable } from "node:stream";
import { setImmediate } from "node:timers";

/** With this much unread, the server is made to wait. */
const highWaterBytes = 1024 * 1024;
/** The most that one read hands out, which bounds how long parsing it holds up the event loop. */
const readBytes = 256 * 1024;

/** A reply's bytes. Unlike a stream's own iterator, it costs one promise for each read and nothing to set up. */
export class Body {
  readonly #source: Readable;
  #chunks: Buffer[] = [];
  #unread = 0;
  #outcome: "ended" | { readonly error: unknown } | undefined;
  #reader: (() => void) | undefined;

  constructor(source: Readable) {
    this.#source = source;
    source.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      if ((this.#unread += chunk.length) >= highWaterBytes) source.pause();
      this.#wake();
    });
  }

  /** Whether the reply is complete and has all been read. */
  get exhausted(): boolean {
    return this.#outcome === "ended" && this.#chunks.length === 0;
  }

  end(): void {
    this.#outcome ??= "ended";
    this.#wake();
  }

  /** What came before the failure can still be read. */
  fail(error: unknown): void {
    this.#outcome ??= { error };
    this.#wake();
  }

  /** The next chunks, or none at the end. A reader of a long reply lets other work run between its reads. */
  async read(): Promise<Buffer[]> {
    if (this.#unread >= readBytes) await new Promise((resolve) => setImmediate(resolve));
    else if (this.#chunks.length === 0 && !this.#outcome)
      await new Promise<void>((resolve) => (this.#reader = resolve));
    return this.#take();
  }

  #take(): Buffer[] {
    if (this.#chunks.length === 0 && typeof this.#outcome === "object") throw this.#outcome.error;
    let count = 0;
    let bytes = 0;
    while (count < this.#chunks.length && bytes < readBytes) bytes += this.#chunks[count++]?.length ?? 0;
    if ((this.#unread -= bytes) < highWaterBytes && this.#source.isPaused()) this.#source.resume();
    return this.#chunks.splice(0, count);
  }

  /** Not at once, so that all that arrives in this turn of the event loop is read together. */
  #wake(): void {
    if (this.#reader) setImmediate(this.#reader);
    this.#reader = undefined;
  }
}
