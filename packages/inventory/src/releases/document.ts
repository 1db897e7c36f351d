import { isRecord } from "@kubeloom/api";
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";

/** The limit for a metadata.yaml or a clusterctl.yaml. Real ones have a few kilobytes. */
export const maxDocumentMegabytes = 1;

export async function readText(chunks: AsyncIterable<Uint8Array>, maxMegabytes: number): Promise<string> {
  const read = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxMegabytes * 2 ** 20) throw new Error(`it is larger than the limit of ${maxMegabytes} MB`);
    read.push(chunk);
  }
  return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(read));
}

const schema = CORE_SCHEMA.withTags(mergeTag);

function firstDocument(text: string): unknown {
  try {
    return loadAll(text, { schema }).find((document) => document !== null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The parser's own message quotes the text, and a clusterctl.yaml holds secrets.
    throw new Error(`line ${(error.mark?.line ?? 0) + 1} is not valid YAML, or repeats a key`);
  }
}

/** The fields of the first YAML document in a text. */
export function parseDocument(text: string): Record<string, unknown> {
  const value = firstDocument(text) ?? {};
  if (!isRecord(value)) throw new Error("expected a YAML mapping");
  return value;
}
