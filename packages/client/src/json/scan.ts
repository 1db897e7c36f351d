// These functions find their way through JSON bytes without building anything. They check no syntax, which
// is left to `JSON.parse`. A position of -1 means that the bytes up to `end` do not hold what was looked for.

const quote = 0x22;
const backslash = 0x5c;
const space = 0x20;
export const comma = 0x2c;
export const openBrace = 0x7b;
const closeBrace = 0x7d;
export const openBracket = 0x5b;
export const closeBracket = 0x5d;

export function skipSpace(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && (bytes[at] ?? 0) <= space) at++;
  return at;
}

/** The position after the string whose opening quote is at `start`. */
function skipString(bytes: Buffer, start: number, end: number): number {
  for (let at = start + 1; at < end; at++) {
    const byte = bytes[at];
    if (byte === quote) return at + 1;
    if (byte === backslash) at++;
  }
  return -1;
}

/** The position after the bracket that closes `depth` open objects or arrays. */
export function skipNested(bytes: Buffer, from: number, end: number, depth: number): number {
  let open = depth;
  for (let at = from; at < end;) {
    const byte = bytes[at];
    if (byte === quote) {
      if ((at = skipString(bytes, at, end)) < 0) break;
      continue;
    }
    at++;
    if (byte === openBrace || byte === openBracket) open++;
    else if ((byte === closeBrace || byte === closeBracket) && --open === 0) return at;
  }
  return -1;
}

/** The position after the value of a member that starts at `start`. */
export function skipValue(bytes: Buffer, start: number, end: number): number {
  if (start >= end) return -1;
  const first = bytes[start];
  if (first === quote) return skipString(bytes, start, end);
  if (first === openBrace || first === openBracket) return skipNested(bytes, start + 1, end, 1);
  for (let at = start; at < end; at++) if (bytes[at] === comma || bytes[at] === closeBrace) return at;
  return -1;
}

function isKey(bytes: Buffer, start: number, key: string): boolean {
  for (let i = 0; i < key.length; i++) if (bytes[start + 1 + i] !== key.charCodeAt(i)) return false;
  return true;
}

/** Where the value starts of the member whose key starts at `keyStart`. */
export function valueOf(bytes: Buffer, keyStart: number, end: number): number {
  if (keyStart < 0) return -1;
  const keyEnd = skipString(bytes, keyStart, end);
  return keyEnd < 0 ? -1 : skipSpace(bytes, skipSpace(bytes, keyEnd, end) + 1, end);
}

/** Where `key` starts among the own members of the object at `start`. A key spelt with escapes is missed. */
export function findKey(bytes: Buffer, start: number, end: number, key: string): number {
  if (start < 0 || start >= end || bytes[start] !== openBrace) return -1;
  for (let at = start; ;) {
    const keyStart = skipSpace(bytes, at + 1, end);
    if (keyStart >= end || bytes[keyStart] !== quote) return -1;
    if (skipString(bytes, keyStart, end) === keyStart + key.length + 2 && isKey(bytes, keyStart, key))
      return keyStart;
    const valueStart = valueOf(bytes, keyStart, end);
    const valueEnd = valueStart < 0 ? -1 : skipValue(bytes, valueStart, end);
    if (valueEnd < 0) return -1;
    at = skipSpace(bytes, valueEnd, end);
    if (at >= end || bytes[at] !== comma) return -1;
  }
}
