import type { Provider } from "@kubeloom/api/cluster-api";
import pMap from "p-map";
import { InventoryError } from "../errors.ts";
import { groupBy } from "../maps.ts";
import { distinct, type InventoryProblem, problem } from "../problems.ts";
import { manifestLabel } from "../provider.ts";
import { type Catalog, createCatalog, isProblem, releasesTried, type SourceOptions } from "./catalog.ts";
import { contractOf, type ReleaseSeries } from "./metadata.ts";
import { compareVersions, isStable, parseVersion, type Version } from "./version.ts";

export interface SurveyOptions extends SourceOptions {
  /** Fail as clusterctl does on an odd tag, an unknown provider or bad metadata. Default: warn and go on. */
  readonly strict?: boolean;
}

export interface Release extends Version {
  /** Absent if the metadata has no series for it. */
  readonly contract: string | undefined;
}

interface Published {
  /** From the newest release's metadata. */
  readonly series: readonly ReleaseSeries[];
  /** Ascending. */
  readonly releases: readonly Release[];
}

/** Where one installed provider stands among its releases. */
export interface UpgradeInfo extends Published {
  readonly installed: Version;
  readonly contract: string;
  /** The releases above the installed one, ascending. */
  readonly newer: readonly Release[];
}

/** A result or the problem that prevented it, after the problems that were passed over on the way. */
interface Finding<T> {
  readonly skipped: readonly InventoryProblem[];
  readonly result: T | InventoryProblem;
}

async function readPublished(catalog: Catalog, label: string): Promise<Finding<Published>> {
  const listing = await catalog.versions(label);
  if (isProblem(listing)) return { skipped: [], result: listing };
  const { versions, oddTags } = listing;
  const odd = oddTags.length > 0 ? [problem("InvalidVersion", { label, versions: oddTags })] : [];
  const failures: InventoryProblem[] = [];
  for (const version of versions.slice(-releasesTried).reverse()) {
    const series = await catalog.series(label, version);
    if (isProblem(series)) {
      failures.push(series);
      continue;
    }
    // A release whose metadata failed is unfinished or broken, so it is no target either.
    const releases = versions
      .slice(0, versions.length - failures.length)
      .map((each) => ({ contract: contractOf(series, each), ...each }));
    return { skipped: [...odd, ...failures], result: { series, releases } };
  }
  return { skipped: odd, result: failures[0] ?? problem("NoVersions", { label }) };
}

export function releasesAbove(releases: readonly Release[], version: Version): Release[] {
  return releases.slice(releases.findLastIndex((release) => compareVersions(release, version) <= 0) + 1);
}

function locate(label: string, text: string, { skipped, result }: Finding<Published>): Finding<UpgradeInfo> {
  if (isProblem(result)) return { skipped, result };
  const installed = parseVersion(text);
  if (!installed) return { skipped, result: problem("InvalidVersion", { label, versions: [text] }) };
  const unlisted = (versions: readonly Version[]) =>
    problem("UnknownReleaseSeries", { label, versions: versions.map(({ tag }) => tag) });
  const contract = contractOf(result.series, installed);
  if (!contract) return { skipped, result: unlisted([installed]) };
  const newer = releasesAbove(result.releases, installed);
  const strays = newer.filter((release) => !release.contract);
  return {
    skipped: strays.length > 0 ? [...skipped, unlisted(strays)] : skipped,
    result: { ...result, installed, contract, newer },
  };
}

/** The highest of these releases that is stable and on a contract that fits. */
export function nextRelease(
  newer: readonly Release[],
  fits: (contract: string) => boolean,
): Release | undefined {
  return newer.findLast((release) => isStable(release) && release.contract && fits(release.contract));
}

/** Reads the releases of all the providers, after which nothing waits. Problems are reported when a provider is looked up. */
export async function surveyReleases(providers: readonly Provider[], options: SurveyOptions) {
  const catalog = createCatalog(options);
  const findings = new Map<Provider, Finding<UpgradeInfo>>();
  await pMap(
    groupBy(providers, manifestLabel),
    async ([label, instances]) => {
      const published = await readPublished(catalog, label);
      for (const [version, alike] of groupBy(instances, (instance) => instance.version ?? "")) {
        const finding = locate(label, version, published);
        for (const instance of alike) findings.set(instance, finding);
      }
    },
    catalog.limits,
  );

  const warnings = new Set<InventoryProblem>();
  function lookUp(provider: Provider): UpgradeInfo | InventoryProblem {
    const finding = findings.get(provider);
    if (!finding) throw new TypeError(`${manifestLabel(provider)} was not surveyed`);
    const { skipped, result } = finding;
    for (const each of isProblem(result) ? [...skipped, result] : skipped) {
      if (options.strict) throw new InventoryError(each);
      warnings.add(each);
    }
    // Where older metadata stood in and fell short, the fault lies with the newest.
    return isProblem(result) ? (skipped.find(({ reason }) => reason !== "InvalidVersion") ?? result) : result;
  }

  return {
    /** `undefined`, with a warning, if the provider's releases tell nothing. */
    find(provider: Provider): UpgradeInfo | undefined {
      const info = lookUp(provider);
      return isProblem(info) ? undefined : info;
    },
    /** For a provider without which the work cannot go on. */
    require(provider: Provider): UpgradeInfo {
      const info = lookUp(provider);
      if (isProblem(info)) throw new InventoryError(info);
      return info;
    },
    warn: (warning: InventoryProblem): void => void warnings.add(warning),
    warnings: (): InventoryProblem[] => distinct([...warnings]),
  };
}

export type Survey = Awaited<ReturnType<typeof surveyReleases>>;
