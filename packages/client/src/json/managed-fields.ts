import { tryJson } from "./parse.ts";

const string = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** Some of an object's members, none with objects inside its objects. It takes strings whole, so it ends at a key. */
const members = String.raw`(?:${string}|[^"{}]|\{(?:${string}|[^"{}])*\})*?`;
const key = '"managedFields":';
const head = String.raw`\{${members}"metadata":\{${members}${key}\[`;

/** These match from the start of an object, or of a watch event, to the start of its own `managedFields`. */
export const objectHead = new RegExp(head, "y");
export const eventHead = new RegExp(String.raw`\{"type":"\w+","object":${head}`, "y");

/** On far longer text, those patterns could run out of stack. */
const longestSearched = 1024 * 1024;

/** The text without `managedFields`, which hold no list and so end at the next `]`, unless that is in a string. */
function cut(text: string, start: RegExp): string | undefined {
  start.lastIndex = 0;
  if (text.length > longestSearched || !start.test(text)) return undefined;
  const close = text.indexOf("]", start.lastIndex);
  const open = text.indexOf("[", start.lastIndex);
  if (close < 0 || (open >= 0 && open < close)) return undefined;
  const from = start.lastIndex - key.length - 1;
  if (text[close + 1] === ",") return text.slice(0, from) + text.slice(close + 2);
  return text.slice(0, text[from - 1] === "," ? from - 1 : from) + text.slice(close + 1);
}

/**
 * Like `tryJson`, but skips `managedFields` where it can, which costs far less than parsing them. A cut that ends
 * in a string leaves an odd number of quotes, so it cannot pass for JSON.
 */
export function tryJsonSkipping(text: string, start: RegExp): unknown {
  const rest = cut(text, start);
  return (rest === undefined ? undefined : tryJson(rest)) ?? tryJson(text);
}
