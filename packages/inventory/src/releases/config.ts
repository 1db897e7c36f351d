import { homedir } from "node:os";
import path from "node:path";
import { assertValid, type FieldProblem, isRecord, messageOf, ValidationError } from "@kubeloom/api";
import { ReleaseSourceError } from "../errors.ts";
import { isProviderType, manifestLabel } from "../provider.ts";
import { parseDocument } from "./document.ts";
import { readDocument } from "./local.ts";

export interface ConfigOptions {
  /** A clusterctl.yaml, which must exist. Default: the one that clusterctl would read, if any. */
  readonly config?: string;
  /** Default: `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

type Env = NonNullable<ConfigOptions["env"]>;

function defaultFiles(env: Env): string[] {
  const home = env.HOME || homedir();
  const platformFolders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: path.join(home, "Library", "Application Support"),
    win32: env.LOCALAPPDATA,
  };
  const configHome = env.XDG_CONFIG_HOME || platformFolders[process.platform] || path.join(home, ".config");
  return [path.join(configHome, "cluster-api"), path.join(home, ".cluster-api")].flatMap((folder) =>
    ["json", "yaml", "yml"].map((extension) => path.join(folder, `clusterctl.${extension}`)),
  );
}

/** clusterctl reads keys in any case. */
function lowerKeys(value: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(isRecord(value) ? value : {}).map(([key, field]) => [key.toLowerCase(), field]),
  );
}

/** Fills in `${NAME}` and `${NAME:-default}`, which may also be written with `:=` or `=`. */
function expand(text: string, env: Env): string {
  return text.replace(
    /\$\{(\w+)(?:(?::-|:?=)([^${}]*))?\}/g,
    (_, name: string, fallback?: string) => env[name] || fallback || "",
  );
}

function urlsIn(text: string, file: string, env: Env): Map<string, string> {
  let entries: unknown;
  try {
    entries = lowerKeys(parseDocument(text)).providers ?? [];
  } catch (error) {
    throw new ValidationError(file, [{ field: "", message: messageOf(error) }]);
  }
  if (!Array.isArray(entries))
    throw new ValidationError(file, [{ field: "providers", message: "must be a list" }]);

  const urls = new Map<string, string>();
  const problems: FieldProblem[] = [];
  entries.map(lowerKeys).forEach(({ name, type, url }, position) => {
    const wrong = (key: string, message: string) =>
      problems.push({ field: `providers[${position}].${key}`, message });
    if (typeof name !== "string" || !/^[a-z0-9][-.a-z0-9]*$/.test(name))
      wrong("name", "must be made of lower-case letters, digits, - and .");
    else if (typeof type !== "string" || !isProviderType(type))
      wrong("type", "must be a type such as InfrastructureProvider");
    else if (typeof url !== "string" || !url) wrong("url", "must be a URL or an absolute path");
    else urls.set(manifestLabel({ providerName: name, type }), expand(url, env));
  });
  assertValid(file, problems);
  return urls;
}

/** The URLs in the `providers` list of a clusterctl.yaml, by manifest label. */
export async function configuredUrls({
  config,
  env = process.env,
}: ConfigOptions): Promise<Map<string, string>> {
  for (const file of config === undefined ? defaultFiles(env) : [config]) {
    const text = await readDocument(file);
    if (text !== undefined) return urlsIn(text, file, env);
  }
  if (config === undefined) return new Map();
  throw new ReleaseSourceError(`cannot read ${config}: there is no such file`, { reason: "Unreadable" });
}
