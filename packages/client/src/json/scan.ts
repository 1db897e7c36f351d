// These functions find their way through JSON bytes without building anything. They check no syntax, which
// is left to `JSON.parse`.

const quote = 0x22;
const backslash = 0x5c;
const space = 0x20;
const comma = 0x2c;
export const openBrace = 0x7b;
const closeBrace = 0x7d;
export const closeBracket = 0x5d;

/** The first position that holds neither white space nor a comma. */
export function skipGap(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && (bytes[at] === comma || (bytes[at] ?? 0) <= space)) at++;
  return at;
}

/** The position after the object that opens at `start`, or -1 if the bytes end first. */
export function endOfObject(bytes: Buffer, start: number): number {
  let open = 0;
  let inString = false;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === quote) inString = !inString;
    else if (byte === backslash) at++;
    else if (inString) continue;
    else if (byte === openBrace) open++;
    else if (byte === closeBrace && --open === 0) return at + 1;
  }
  return -1;
}
