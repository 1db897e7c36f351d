import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { isRecord, messageOf } from "@kubeloom/api";
import { ReleaseSourceError } from "../errors.ts";
import { maxDocumentMegabytes, readText } from "./document.ts";
import type { ReleaseSource, Repository } from "./source.ts";

function cannotRead(file: string, cause: unknown): ReleaseSourceError {
  return new ReleaseSourceError(`cannot read ${file}: ${messageOf(cause)}`, { reason: "Unreadable", cause });
}

function ifPresent<T>(file: string, reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    const code = isRecord(error) && error.code;
    if (code === "ENOENT" || code === "ENOTDIR" || code === "ENAMETOOLONG") return undefined;
    throw cannotRead(file, error);
  });
}

/** The text of a small file, or `undefined` if there is none. */
export function readDocument(file: string): Promise<string | undefined> {
  return ifPresent(file, readText(createReadStream(file), maxDocumentMegabytes));
}

/** Labels come from a cluster, and must not lead out of the folder. */
const isPlainName = (name: string) => /^[^./\\\0][^/\\\0]*$/.test(name);

async function releaseFolders(folder: string): Promise<string[] | undefined> {
  const entries = await ifPresent(folder, readdir(folder, { withFileTypes: true }));
  if (!entries) return undefined;
  const names = [];
  for (const entry of entries) {
    if (entry.name === "latest" || !isPlainName(entry.name)) continue;
    const file = path.join(folder, entry.name);
    const target = entry.isSymbolicLink() ? await ifPresent(file, stat(file)) : entry;
    if (target?.isDirectory()) names.push(entry.name);
  }
  return names;
}

/** Releases in clusterctl's local layout: `<folder>/<manifest label>/<version>/metadata.yaml`. */
export function localReleases(folder: string): ReleaseSource {
  return (label): Repository | undefined => {
    if (!isPlainName(label)) return undefined;
    const location = path.join(folder, label);
    return {
      location,
      async versions() {
        const names = await releaseFolders(location);
        // A mistyped folder is a failure, and not a repository that lacks every provider.
        if (!names) await stat(folder).catch((cause: unknown) => Promise.reject(cannotRead(folder, cause)));
        return names;
      },
      metadata: (version) => readDocument(path.join(location, version, "metadata.yaml")),
    };
  };
}
