import { isRecord, type KubeObject, type WatchEvent } from "@kubeloom/api";
import { errorFromStatus } from "../status.ts";
import { eventHead, tryJsonSkipping } from "./managed-fields.ts";
import { Backlog, malformed, type ParseOptions, TooLargeError, toObject, tryJson } from "./parse.ts";

const newline = 0x0a;

/** Parses a watch's lines, wherever its chunks begin and end. */
export class WatchParser {
  readonly #action: string;
  readonly #options: ParseOptions;
  readonly #partial = new Backlog();
  #failure: { readonly error: unknown } | undefined;

  constructor(action: string, options: ParseOptions) {
    this.#action = action;
    this.#options = options;
  }

  /** The events that these chunks complete, up to any failure, which is kept for `throwIfFailed`. */
  push(chunks: readonly Buffer[]): WatchEvent<KubeObject>[] {
    const events: WatchEvent<KubeObject>[] = [];
    try {
      for (const chunk of chunks) this.#read(chunk, events);
    } catch (error) {
      this.#failure = { error };
    }
    return events;
  }

  /** Throws if the server has sent an error, or anything else that is not an event. */
  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** Throws if the stream has stopped in the middle of a line. */
  end(): void {
    if (this.#partial.length > 0) throw malformed();
  }

  #read(chunk: Buffer, events: WatchEvent<KubeObject>[]): void {
    let start = 0;
    for (let end; start < chunk.length && (end = chunk.indexOf(newline, start)) >= 0; start = end + 1) {
      this.#checkSize(end - start);
      const event = this.#parse(this.#line(chunk, start, end));
      if (event) events.push(event);
    }
    if (start < chunk.length) {
      this.#checkSize(chunk.length - start);
      this.#partial.add(chunk.subarray(start));
    }
  }

  #line(chunk: Buffer, start: number, end: number): string {
    if (this.#partial.length === 0) return chunk.toString("utf8", start, end);
    this.#partial.add(chunk.subarray(start, end));
    return this.#partial.take().toString();
  }

  #parse(line: string): WatchEvent<KubeObject> | undefined {
    const event = this.#options.managedFields ? tryJson(line) : tryJsonSkipping(line, eventHead);
    if (event === undefined && line.trim() === "") return undefined;
    if (!isRecord(event) || !isRecord(event.object)) throw malformed();
    const { type } = event;
    if (type === "ERROR") throw errorFromStatus(this.#action, event.object);
    const object = toObject(event.object, this.#options);
    if (type === "MODIFIED" || type === "ADDED" || type === "DELETED") return { type, object };
    if (type === "BOOKMARK") return { type, resourceVersion: object.metadata.resourceVersion ?? "" };
    throw malformed();
  }

  #checkSize(moreBytes: number): void {
    const { maxObjectBytes } = this.#options;
    if (this.#partial.length + moreBytes > maxObjectBytes)
      throw new TooLargeError("a watch event", maxObjectBytes);
  }
}
