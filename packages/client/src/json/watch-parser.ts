import { StringDecoder } from "node:string_decoder";
import { isRecord, type KubeObject, type WatchEvent } from "@kubeloom/api";
import { errorFromStatus } from "../status.ts";
import { eventHead, tryJsonSkipping } from "./managed-fields.ts";
import { checkSize, malformed, type ParseOptions, toObject, tryJson } from "./parse.ts";

const anEvent = "a watch event";

/** Parses a watch's lines, wherever its chunks begin and end. */
export class WatchParser {
  readonly #action: string;
  readonly #options: ParseOptions;
  readonly #decoder = new StringDecoder();
  /** The line that has begun. */
  #partial = "";
  #failure: { readonly error: unknown } | undefined;

  constructor(action: string, options: ParseOptions) {
    this.#action = action;
    this.#options = options;
  }

  /** The events that these chunks complete, up to any failure, which is kept for `throwIfFailed`. */
  push(chunks: readonly Buffer[]): WatchEvent<KubeObject>[] {
    const events: WatchEvent<KubeObject>[] = [];
    try {
      for (const chunk of chunks) this.#read(this.#decoder.write(chunk), events);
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
    if (this.#partial + this.#decoder.end() !== "") throw malformed();
  }

  #read(text: string, events: WatchEvent<KubeObject>[]): void {
    let start = 0;
    for (let end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) {
      const line = this.#partial + text.slice(start, end);
      this.#partial = "";
      // A character has three bytes at most, so few lines need counting.
      if (3 * line.length > this.#options.maxObjectBytes)
        checkSize(anEvent, Buffer.byteLength(line), this.#options);
      const event = this.#parse(line);
      if (event) events.push(event);
    }
    this.#partial += text.slice(start);
    checkSize(anEvent, this.#partial.length, this.#options);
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
}
