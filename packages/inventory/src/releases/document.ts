import { isRecord } from "@kubeloom/api";
import { LineCounter, parseAllDocuments } from "yaml";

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

/** The fields of the first YAML document. An error gives the line and does not quote it: it may hold a secret. */
export function parseDocument(text: string): Record<string, unknown> {
  const lineCounter = new LineCounter();
  const [document] = parseAllDocuments(text, {
    merge: true,
    prettyErrors: false,
    logLevel: "error",
    lineCounter,
  });
  const [error] = document?.errors ?? [];
  if (error) {
    const cause = error.code.toLowerCase().replaceAll("_", " ");
    throw new Error(`line ${lineCounter.linePos(error.pos[0]).line} is not valid YAML (${cause})`);
  }
  const value: unknown = document?.toJS() ?? {};
  if (!isRecord(value)) throw new Error("expected a YAML mapping");
  return value;
}
