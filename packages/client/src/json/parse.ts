import { isRecord, type KubeObject } from "@kubeloom/api";
import { comma, findKey, skipSpace, skipValue, valueOf } from "./scan.ts";

export interface ParseOptions {
  readonly maxObjectBytes: number;
  readonly managedFields: boolean;
}

export class TooLargeError extends Error {
  constructor(what: string, maxBytes: number) {
    super(`${what} is larger than the limit of ${maxBytes} bytes (maxObjectBytes)`);
  }
}

export function malformed(): Error {
  return new Error("the reply was cut short or is not the JSON that was asked for");
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw malformed();
  }
}

/** A range of bytes that ends inside an object's `metadata`. */
export interface Cut {
  readonly from: number;
  readonly to: number;
}

/** The `managedFields` member of the object at `start`, with one of its commas. Skipping costs far less than parsing. */
export function findManagedFields(bytes: Buffer, start: number, end: number): Cut | undefined {
  const metadata = valueOf(bytes, findKey(bytes, start, end, "metadata"), end);
  const key = findKey(bytes, metadata, end, "managedFields");
  const valueEnd = key < 0 ? -1 : skipValue(bytes, valueOf(bytes, key, end), end);
  if (valueEnd < 0) return undefined;
  const next = skipSpace(bytes, valueEnd, end);
  if (next < end && bytes[next] === comma) return { from: key, to: next + 1 };
  return { from: Math.max(bytes.lastIndexOf(comma, key), metadata + 1), to: valueEnd };
}

/** Parses the bytes from `start` to `end` without the cut. It overwrites those before the cut's end. */
export function parseAround(bytes: Buffer, start: number, end: number, cut: Cut | undefined): unknown {
  const gap = cut ? cut.to - cut.from : 0;
  if (cut) bytes.copyWithin(start + gap, start, cut.from);
  return parseJson(bytes.toString("utf8", start + gap, end));
}

/** Checks as much of an object as the client and its caches rely on. The server has validated the rest. */
export function toObject(value: unknown, { managedFields }: ParseOptions): KubeObject {
  if (!isRecord(value) || !isRecord(value.metadata)) throw malformed();
  // Only where the cut missed it, as in a key spelt with escapes.
  if (!managedFields && value.metadata.managedFields !== undefined) delete value.metadata.managedFields;
  return value as unknown as KubeObject;
}

/** Bytes that have come but do not yet make up anything whole. */
export class Backlog {
  #chunks: Buffer[] = [];
  length = 0;

  add(chunk: Buffer): void {
    if (chunk.length === 0) return;
    this.#chunks.push(chunk);
    this.length += chunk.length;
  }

  /** Empties it. */
  take(): Buffer {
    const [first] = this.#chunks;
    const bytes = first?.length === this.length ? first : Buffer.concat(this.#chunks, this.length);
    this.#chunks = [];
    this.length = 0;
    return bytes;
  }
}
