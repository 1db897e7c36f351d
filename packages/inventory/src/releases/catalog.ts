import { messageOf } from "@kubeloom/api";
import { remember } from "../maps.ts";
import { type InventoryProblem, problem } from "../problems.ts";
import { parseMetadata, type ReleaseSeries } from "./metadata.ts";
import type { ReadOptions, ReleaseSource, Repository } from "./source.ts";
import { compareVersions, parseVersion, type Version } from "./version.ts";

export interface SourceOptions extends ReadOptions {
  readonly source: ReleaseSource;
  /** How many providers' releases are read at once. Default: 4. */
  readonly concurrency?: number;
}

interface Listing {
  /** Ascending. */
  readonly versions: readonly Version[];
  readonly oddTags: readonly string[];
}

/** How far back to look for a release with a metadata.yaml. */
export const releasesTried = 5;

export function isProblem(value: object | string): value is InventoryProblem {
  return typeof value === "object" && "reason" in value;
}

/** `known` holds the tags parsed so far: most recur from provider to provider. */
function listingOf(tags: readonly string[], known: Map<string, Version | undefined>): Listing {
  const parsed = tags.map((tag) => remember(known, tag, () => parseVersion(tag)));
  return {
    versions: parsed.filter((version) => version !== undefined).sort(compareVersions),
    oddTags: tags.filter((_, i) => !parsed[i]).sort(),
  };
}

/** A source for the length of one call, in which each list and each file is read once. */
export function createCatalog({ source, signal, concurrency = 4 }: SourceOptions) {
  const repositories = new Map<string, Repository>();
  const listings = new Map<Repository, Promise<readonly string[] | undefined>>();
  const files = new Map<string, Promise<string | undefined>>();
  const parsedTags = new Map<string, Version | undefined>();
  const parsedFiles = new Map<string, readonly ReleaseSeries[]>();

  function repositoryOf(label: string): Repository | InventoryProblem {
    const repository = source(label);
    if (!repository) return problem("NoRepository", { label, detail: "no repository is known for it" });
    return remember(repositories, repository.location, () => repository);
  }

  return {
    limits: { concurrency, signal },

    async versions(label: string): Promise<Listing | InventoryProblem> {
      const repository = repositoryOf(label);
      if (isProblem(repository)) return repository;
      const tags = await remember(listings, repository, () => repository.versions({ signal }));
      if (tags) return listingOf(tags, parsedTags);
      return problem("NoRepository", {
        label,
        detail: `there is no readable repository at ${repository.location}`,
      });
    },

    /** The release series that one release's metadata.yaml lists. */
    async series(
      label: string,
      { text, tag }: Version,
    ): Promise<readonly ReleaseSeries[] | InventoryProblem> {
      const repository = repositoryOf(label);
      if (isProblem(repository)) return repository;
      const key = `${text} ${repository.location}`;
      const file = await remember(files, key, () => repository.metadata(text, { signal }));
      if (file === undefined) return problem("MetadataMissing", { label, version: tag });
      try {
        return remember(parsedFiles, file, () => parseMetadata(file));
      } catch (error) {
        return problem("InvalidMetadata", { label, version: tag, detail: messageOf(error) });
      }
    },
  };
}

export type Catalog = ReturnType<typeof createCatalog>;
