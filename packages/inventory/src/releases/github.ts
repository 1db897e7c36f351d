import { isRecord } from "@kubeloom/api";
import { ReleaseSourceError } from "../errors.ts";
import { maxDocumentMegabytes } from "./document.ts";
import type { GitHubApi } from "./github-api.ts";
import type { ReadOptions, Repository } from "./source.ts";

const maxPages = 50;
const maxPageMegabytes = 64;

/** The address of each release's metadata.yaml, by tag. */
type Assets = Map<string, URL | undefined>;

function parseList(text: string): unknown[] | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function urlOf(value: unknown): URL | undefined {
  return typeof value === "string" && URL.canParse(value) ? new URL(value) : undefined;
}

/** The releases of the GitHub repository `owner/name`. */
export function githubRepository(api: GitHubApi, repository: string): Repository {
  const location = `github.com/${repository}`;
  const unreadable = (why: string) =>
    new ReleaseSourceError(`cannot list the releases of ${location}: ${why}`, { reason: "Unreadable" });

  function metadataUrl(assets: unknown): URL | undefined {
    const asset = (Array.isArray(assets) ? assets : [])
      .filter(isRecord)
      .find(({ name }) => name === "metadata.yaml");
    const viaApi = urlOf(asset?.url);
    // Only the API serves a private repository's files, but the public address costs nothing of the rate limit.
    return viaApi && api.isAuthorized(viaApi) ? viaApi : urlOf(asset?.browser_download_url);
  }

  async function list({ signal }: ReadOptions): Promise<Assets | undefined> {
    const found: Assets = new Map();
    let url: URL | undefined = new URL(`repos/${repository}/releases?per_page=100`, api.base);
    for (let page = 1; url; page++) {
      if (page > maxPages) throw unreadable(`there are more than ${maxPages} pages of them`);
      if (url.origin !== api.base.origin) throw unreadable(`the next page is on another host, ${url.host}`);
      const reply = await api.get(url, {
        accept: "application/vnd.github+json",
        maxMegabytes: maxPageMegabytes,
        signal,
      });
      if (!reply && page === 1) return undefined;
      const releases = reply && parseList(reply.text);
      if (!releases) throw unreadable(`page ${page} is not a list of releases`);
      for (const { tag_name: tag, draft, assets } of releases.filter(isRecord)) {
        if (typeof tag === "string" && !draft) found.set(tag, metadataUrl(assets));
      }
      url = urlOf(/<([^<>]+)>;\s*rel="next"/.exec(reply.headers.get("link") ?? "")?.[1]);
    }
    return found;
  }

  let listing: Promise<Assets | undefined> | undefined;
  return {
    location,
    async versions(options) {
      const found = await (listing ??= list(options));
      return found && [...found.keys()];
    },
    async metadata(version, options) {
      const url = (await (listing ??= list(options)))?.get(version);
      const request = { ...options, accept: "application/octet-stream", maxMegabytes: maxDocumentMegabytes };
      return url && (await api.get(url, request))?.text;
    },
  };
}
