import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import type { Readable } from "node:stream";
import { messageOf } from "@kubeloom/api";
import { type FileObject, objectsOf } from "./parse.ts";
import { parseYaml } from "./yaml.ts";

const maxFileMegabytes = 128;

async function readText(stream: Readable): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxFileMegabytes * 2 ** 20)
      throw new Error(`it is larger than the limit of ${maxFileMegabytes} MB`);
    chunks.push(chunk);
  }
  return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
}

async function filesAt(source: string): Promise<string[]> {
  if (source === "-" || !(await stat(source)).isDirectory()) return [source];
  // Hidden files are editors' and archivers' leftovers.
  const names = (await readdir(source)).filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name));
  if (names.length === 0) throw new Error("the folder has no .yaml, .yml or .json file");
  return names.sort().map((name) => path.join(source, name));
}

function cannotRead(file: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`cannot read ${file}: ${messageOf(error)}`, { cause: error });
  };
}

/** The Kubernetes objects in YAML or JSON files, in folders of them, or on standard input (`-`). */
export async function readObjects(sources: readonly string[]): Promise<FileObject[]> {
  const byFile = [];
  for (const source of sources) {
    for (const file of await filesAt(source).catch(cannotRead(source))) {
      const name = file === "-" ? "standard input" : file;
      const text = await readText(file === "-" ? process.stdin : createReadStream(file)).catch(
        cannotRead(name),
      );
      byFile.push(parseYaml(text, name));
    }
  }
  const documents = byFile.flat();
  // What a failed export leaves must not pass for a fleet with nothing in it.
  if (documents.every(({ value }) => value === null))
    throw new Error(`there is nothing in ${sources.join(", ")}`);
  return objectsOf(documents);
}
