import { isRecord, type KubeObject } from "@kubeloom/api";

export interface ParseOptions {
  readonly maxObjectBytes: number;
  readonly managedFields: boolean;
}

export class TooLargeError extends Error {
  constructor(what: string, maxBytes: number) {
    super(`${what} is larger than the limit of ${maxBytes} bytes (maxObjectBytes)`);
  }
}

export function checkSize(what: string, bytes: number, { maxObjectBytes }: ParseOptions): void {
  if (bytes > maxObjectBytes) throw new TooLargeError(what, maxObjectBytes);
}

export function malformed(): Error {
  return new Error("the reply was cut short or is not the JSON that was asked for");
}

/** `undefined` if it is not JSON. The parser's own error is dropped: it quotes the text, which may be a Secret. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseJson(text: string): unknown {
  const value = tryJson(text);
  if (value === undefined) throw malformed();
  return value;
}

/** Checks as much of an object as the client and its caches rely on. The server has validated the rest. */
export function toObject(value: unknown, { managedFields }: ParseOptions): KubeObject {
  if (!isRecord(value) || !isRecord(value.metadata)) throw malformed();
  // Only where it could not be cut from the text.
  if (!managedFields && value.metadata.managedFields !== undefined) delete value.metadata.managedFields;
  return value as unknown as KubeObject;
}
