import { isRecord, type KubeObject, type WatchEvent } from "@kubeloom/api";
import type { Status } from "../status.ts";
import {
  Backlog,
  findManagedFields,
  malformed,
  parseAround,
  type ParseOptions,
  TooLargeError,
  toObject,
} from "./parse.ts";
import { findKey, skipSpace, valueOf } from "./scan.ts";

export type WireEvent = WatchEvent<KubeObject> | { readonly type: "ERROR"; readonly object: Status };

const newline = 0x0a;

/** Parses a watch's lines, wherever its chunks begin and end. */
export class WatchParser {
  readonly #options: ParseOptions;
  readonly #partial = new Backlog();

  constructor(options: ParseOptions) {
    this.#options = options;
  }

  /** The events that this chunk completes. The chunk is overwritten. */
  push(chunk: Buffer): WireEvent[] {
    const events: WireEvent[] = [];
    let start = 0;
    for (let end; start < chunk.length && (end = chunk.indexOf(newline, start)) >= 0; start = end + 1) {
      this.#checkSize(end - start);
      let event;
      if (this.#partial.length === 0) {
        event = this.#parse(chunk, start, end);
      } else {
        this.#partial.add(chunk.subarray(start, end));
        const line = this.#partial.take();
        event = this.#parse(line, 0, line.length);
      }
      if (event) events.push(event);
    }
    if (start < chunk.length) {
      this.#checkSize(chunk.length - start);
      this.#partial.add(chunk.subarray(start));
    }
    return events;
  }

  /** Throws if the stream has stopped in the middle of a line. */
  end(): void {
    if (this.#partial.length > 0) throw malformed();
  }

  #parse(bytes: Buffer, from: number, end: number): WireEvent | undefined {
    const start = skipSpace(bytes, from, end);
    if (start === end) return undefined;
    const cut = this.#options.managedFields
      ? undefined
      : findManagedFields(bytes, valueOf(bytes, findKey(bytes, start, end, "object"), end), end);
    const event = parseAround(bytes, start, end, cut);
    if (!isRecord(event) || !isRecord(event.object)) throw malformed();
    const { type } = event;
    if (type === "ERROR") return { type, object: event.object };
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
