import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { isRecord, messageOf } from "@kubeloom/api";
import { boolYaml11Tag, CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";
import { KubeconfigError } from "./errors.ts";
import type { Environment } from "./model.ts";

const sections = ["cluster", "user", "context"] as const;
export type Section = (typeof sections)[number];

/** A cluster, user or context as it is written. */
export interface FileEntry {
  readonly name: string;
  readonly fields: Readonly<Record<string, unknown>>;
  /** Relative paths start at this file's folder. */
  readonly file: string;
}

export interface MergedFiles extends Record<Section, Map<string, FileEntry>> {
  currentContext: string;
}

/** The files that kubectl would read, in order. */
export function defaultPlaces(env: Environment): string[] {
  if (env.KUBECONFIG) return [...new Set(env.KUBECONFIG.split(path.delimiter).filter(Boolean))];
  return [path.join(env.HOME || homedir(), ".kube", "config")];
}

function refuse(file: string, problem: string): never {
  throw new KubeconfigError(`cannot read kubeconfig ${file}: ${problem}`);
}

/** kubectl takes `yes` for true and follows merge keys. */
const schema = CORE_SCHEMA.withTags(boolYaml11Tag, mergeTag);

function parseFile(file: string, text: string): Record<string, unknown> {
  let content: unknown;
  try {
    // With `json`, the last of two equal keys wins.
    content = loadAll(text, { schema, json: true })[0] ?? {};
  } catch (error) {
    // The parser's messages quote the file, credentials included, so only the place is passed on.
    const line = error instanceof YAMLException && error.mark ? ` (line ${error.mark.line + 1})` : "";
    refuse(file, `it is not valid YAML${line}`);
  }
  if (!isRecord(content) || (content.kind ?? "Config") !== "Config") refuse(file, "it is not a Config");
  return content;
}

function entriesOf(file: string, section: Section, list: unknown): Map<string, FileEntry> {
  if (!Array.isArray(list)) refuse(file, `${section}s must be a list`);
  const entries = new Map<string, FileEntry>();
  for (const [index, item] of list.entries()) {
    const name = isRecord(item) && (item.name ?? "");
    const fields = isRecord(item) && (item[section] ?? {});
    if (typeof name !== "string" || !isRecord(fields)) {
      refuse(file, `${section}s[${index}] must have a string "name" and a "${section}" section`);
    }
    if (entries.has(name)) refuse(file, `it has two ${section}s named ${JSON.stringify(name)}`);
    entries.set(name, { name, fields, file });
  }
  return entries;
}

/** Merges as kubectl does: the first file to set a name or the current context wins. */
export async function mergeFiles(
  places: readonly string[],
  { mustExist }: { readonly mustExist: boolean },
): Promise<MergedFiles> {
  const merged: MergedFiles = { cluster: new Map(), user: new Map(), context: new Map(), currentContext: "" };
  for (const file of places) {
    const text = await readFile(file, "utf8").catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") refuse(file, messageOf(error));
      if (mustExist) throw new KubeconfigError(`there is no kubeconfig at ${file}`, "NotFound");
      return "";
    });
    const content = parseFile(file, text);
    for (const section of sections) {
      for (const [name, entry] of entriesOf(file, section, content[`${section}s`] ?? [])) {
        if (!merged[section].has(name)) merged[section].set(name, entry);
      }
    }
    const current = content["current-context"] ?? "";
    if (typeof current !== "string") refuse(file, "current-context must be a string");
    merged.currentContext ||= current;
  }
  return merged;
}
