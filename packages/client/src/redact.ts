import { isRecord } from "@kubeloom/api";

const hidden = "[hidden]";

/** Hides whatever looks like a token or a key in another program's output. */
export function maskTokens(text: string): string {
  return text.replace(/[\w+/=.~-]{24,}/g, (word) =>
    /\d/.test(word) && !word.startsWith("/") ? hidden : word,
  );
}

/** Hides a request's own token in a reply, as some proxies repeat the headers in their error pages. */
export function hideAuthorization(text: string, authorization: string | undefined): string {
  const token = authorization?.slice(authorization.indexOf(" ") + 1);
  return token ? hideWord(text, token) : text;
}

/** Leaves alone the longer words that a short value happens to be part of. */
function hideWord(text: string, word: string): string {
  return text.replaceAll(word, (_, at: number) =>
    word.length < 8 && /\w/.test(text.charAt(at - 1) + text.charAt(at + word.length)) ? word : hidden,
  );
}

function leaves(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return value === "" ? [] : [String(value)];
  return isRecord(value) || Array.isArray(value) ? Object.values(value).flatMap(leaves) : [];
}

/**
 * Hides a Secret's data in the server's answer to a write with this body. The server quotes what it cannot
 * decode, which for a patch is the whole patched object, and a webhook may quote anything.
 */
export function hideSecretData(message: string, body: object): string {
  const sent = Array.isArray(body)
    ? body.map((operation: unknown) => isRecord(operation) && operation.value)
    : isRecord(body) && [body.data, body.stringData];
  return leaves(sent)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), Buffer.from(value).toString("base64")])
    .sort((a, b) => b.length - a.length)
    .reduce(
      hideWord,
      message.replace(/Invalid value: "(?:\{|map\[)[^"\\]*(?:\\.[^"\\]*)*"/g, `Invalid value: ${hidden}`),
    );
}
