import path from "node:path";
import { isRecord } from "@kubeloom/api";
// This part of client-node's parser loads at once, where the package's root takes about 0.4 s.
import { newClusters, newUsers } from "@kubernetes/client-node/dist/config_types.js";
import { KubeconfigError } from "./errors.ts";
import type { FileEntry, Section } from "./files.ts";
import type { ClusterEntry, ExecConfig, UserEntry } from "./model.ts";

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === "string";
const listOf = (check: Check) => (value: unknown) => Array.isArray(value) && value.every(check);
const isTextList = listOf(isText);
const isExec: Check = (value) =>
  isRecord(value) &&
  isText(value.command) &&
  isTextList(value.args ?? []) &&
  listOf((item) => isRecord(item) && isText(item.name) && isText(item.value))(value.env ?? []);

const text = [isText, "a string"] as const;
const expected: Record<Section, Record<string, readonly [Check, string]>> = {
  context: { cluster: text, user: text, namespace: text },
  cluster: {
    server: text,
    "certificate-authority": text,
    "certificate-authority-data": text,
    "insecure-skip-tls-verify": [(value) => typeof value === "boolean", "true or false"],
    "proxy-url": text,
    "tls-server-name": text,
    extensions: [listOf(isRecord), "a list of extensions"],
  },
  user: {
    as: text,
    "as-uid": text,
    "as-groups": [isTextList, "a list of strings"],
    "as-user-extra": [
      (value) => isRecord(value) && Object.values(value).every(isTextList),
      "lists of strings",
    ],
    "auth-provider": [isRecord, "a section"],
    "client-certificate": text,
    "client-certificate-data": text,
    "client-key": text,
    "client-key-data": text,
    exec: [isExec, "a section whose command, args and env values are strings"],
    password: text,
    token: text,
    tokenFile: text,
    username: text,
  },
};

const pathFields = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

function refuse(section: Section, { name, file }: FileEntry, problem: string): never {
  throw new KubeconfigError(`${section} ${JSON.stringify(name)} in kubeconfig ${file}: ${problem}`);
}

/** The fields that kubectl knows and that are set, with their types checked and their paths absolute. */
function checked<Fields>(section: Section, entry: FileEntry): Partial<Fields> {
  const fields: Record<string, unknown> = {};
  for (const [field, [check, description]] of Object.entries(expected[section])) {
    const value = entry.fields[field];
    if (value == null || value === "") continue;
    if (!check(value)) refuse(section, entry, `${field} must be ${description}`);
    const isPath = typeof value === "string" && pathFields.includes(field);
    fields[field] = isPath ? path.resolve(path.dirname(entry.file), value) : value;
  }
  // Each field has passed its check.
  return fields as Partial<Fields>;
}

export function readContext(entry: FileEntry): { cluster?: string; user?: string; namespace?: string } {
  return checked("context", entry);
}

export function readCluster(entry: FileEntry): ClusterEntry {
  const cluster = checked<{ server: string; extensions: Record<string, unknown>[] }>("cluster", entry);
  const [parsed] = newClusters([{ name: entry.name, cluster }], { onInvalidEntry: "filter" });
  if (!parsed) refuse("cluster", entry, "it has no server");
  const forExec = cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec");
  return { ...parsed, execExtension: forExec?.extension };
}

interface DroppedUserFields {
  tokenFile: string;
  "as-uid": string;
  "as-groups": string[];
  "as-user-extra": Record<string, string[]>;
  exec: ExecConfig;
}

export function readUser(entry: FileEntry): UserEntry {
  const user = checked<DroppedUserFields>("user", entry);
  const { exec } = user;
  // A bare name is looked up in PATH.
  const hasFolder = exec?.command !== undefined && path.basename(exec.command) !== exec.command;
  return {
    name: entry.name,
    ...newUsers([{ name: entry.name, user }])[0],
    exec: hasFolder ? { ...exec, command: path.resolve(path.dirname(entry.file), exec.command) } : exec,
    tokenFile: user.tokenFile,
    impersonateUid: user["as-uid"],
    impersonateGroups: user["as-groups"],
    impersonateExtra: user["as-user-extra"],
  };
}
