import path from "node:path";
import { fileURLToPath } from "node:url";
import { type InstalledProvider, manifestLabel } from "../provider.ts";
import { type ConfigOptions, configuredUrls } from "./config.ts";
import { createGitHubApi, type GitHubOptions } from "./github-api.ts";
import { githubRepository } from "./github.ts";
import { knownRepositories } from "./known-repositories.ts";
import { localReleases } from "./local.ts";
import type { ReleaseSource, Repository } from "./source.ts";

export interface GitHubReleasesOptions extends GitHubOptions {
  /** `owner/name` by manifest label, beside or in place of those that clusterctl knows. */
  readonly repositories?: Readonly<Record<string, string>>;
}

export interface ClusterctlReleasesOptions extends ConfigOptions, GitHubOptions {
  /** Those of them that have a `spec.fetchConfig.url` are read from there. */
  readonly providers?: readonly InstalledProvider[];
}

const repositoryName = /^[\w-]+\/(?!\.\.?$)[\w.-]+$/;

/** Releases on GitHub. */
export function githubReleases({ repositories = {}, ...options }: GitHubReleasesOptions = {}): ReleaseSource {
  const wrong = Object.values(repositories).find((name) => !repositoryName.test(name));
  if (wrong !== undefined)
    throw new TypeError(`a GitHub repository is written owner/name, not ${JSON.stringify(wrong)}`);
  const names = new Map(Object.entries({ ...knownRepositories, ...repositories }));
  const api = createGitHubApi(options);
  return (label) => {
    const name = names.get(label);
    return name === undefined ? undefined : githubRepository(api, name);
  };
}

function githubNameIn(url: string): string | undefined {
  const name = /^https:\/\/github\.com\/([^/]+\/[^/]+)\/releases(?:\/|$)/.exec(url)?.[1];
  return name !== undefined && repositoryName.test(name) ? name : undefined;
}

/** A URL that we cannot read. It must not give way to the provider's public repository, whose releases may differ. */
function unsupported(url: string): Repository {
  // The rest of a URL may hold a credential.
  const place = url.includes(":") ? (URL.canParse(url) && new URL(url).host) || "its URL" : url;
  return {
    location: `${place} (expected https://github.com/OWNER/NAME/releases/… or /FOLDER/LABEL/VERSION/FILE)`,
    versions: () => Promise.resolve(undefined),
    metadata: () => Promise.resolve(undefined),
  };
}

function localRepository(label: string, url: string): Repository | undefined {
  const file = /^file:\/(?!\/[^/])/.test(url) ? fileURLToPath(url) : url;
  const folder = path.dirname(path.dirname(file));
  if (!path.isAbsolute(file) || path.basename(folder) !== label) return undefined;
  return localReleases(path.dirname(folder))(label);
}

/** Releases from where clusterctl would get them: the URLs in clusterctl.yaml, or else the providers' homes on GitHub. */
export async function clusterctlReleases(options: ClusterctlReleasesOptions = {}): Promise<ReleaseSource> {
  const { providers = [], env = process.env, token = env.GITHUB_TOKEN ?? "" } = options;
  const configured = await configuredUrls(options);
  const declared = new Map(
    providers.flatMap((provider) =>
      provider.operator?.url ? [[manifestLabel(provider), provider.operator.url]] : [],
    ),
  );
  const urls = new Map([...configured, ...declared]);
  const repositories = Object.fromEntries(
    [...urls].flatMap(([label, url]) => {
      const name = githubNameIn(url);
      return name === undefined ? [] : [[label, name]];
    }),
  );
  const github = githubReleases({ ...options, token, repositories });

  return (label) => {
    const url = urls.get(label);
    if (url === undefined || Object.hasOwn(repositories, label)) return github(label);
    // A path in an object of the cluster does not mean a folder on this machine.
    return (declared.has(label) ? undefined : localRepository(label, url)) ?? unsupported(url);
  };
}
