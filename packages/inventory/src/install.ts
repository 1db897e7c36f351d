import type { Provider } from "@kubeloom/api/cluster-api";
import pMap from "p-map";
import { InventoryError } from "./errors.ts";
import { groupProblems } from "./groups.ts";
import { coreCountProblems, coreFinder, duplicateProblem, uniqueName, watchOverlaps } from "./instances.ts";
import { remember } from "./maps.ts";
import { distinct, type InventoryProblem, problem } from "./problems.ts";
import { instanceName, manifestLabel, type ProviderIdentity } from "./provider.ts";
import {
  type Catalog,
  createCatalog,
  isProblem,
  releasesTried,
  type SourceOptions,
} from "./releases/catalog.ts";
import { contractOf, seriesForContract } from "./releases/metadata.ts";
import { isStable, parseVersion, type Version } from "./releases/version.ts";
import { type InventoryModel, type RuleOptions, rulesOf } from "./rules.ts";

export interface InstallOptions extends RuleOptions, SourceOptions {}

/** The clashes that the providers from position `from` on bring. Those among the earlier ones do not count. */
function clashes(all: readonly Provider[], from: number, model: InventoryModel): InventoryProblem[] {
  const overlaps = model === "groups" ? watchOverlaps(all) : undefined;
  const positions = new Map<string, number>();
  return all.flatMap((provider, position) => {
    const first = remember(positions, uniqueName[model](provider), () => position);
    if (position < from) return [];
    const rival = first < position && all[first];
    return rival ? duplicateProblem(provider, [rival, provider]) : (overlaps?.get(provider) ?? []);
  });
}

/** The contract that the provider's own release declares. */
async function declaredContract(catalog: Catalog, provider: Provider): Promise<string | InventoryProblem> {
  const label = manifestLabel(provider);
  const { version: text = "" } = provider;
  const version = parseVersion(text);
  if (!version) return problem("InvalidVersion", { label, versions: [text] });
  const series = await catalog.series(label, version);
  if (isProblem(series)) return series;
  return contractOf(series, version) ?? problem("UnknownReleaseSeries", { label, versions: [version.tag] });
}

/** Every reason not to add `additions` to an inventory. The first is the one that `clusterctl init` would give. */
export async function checkInstall(
  providers: readonly Provider[],
  additions: readonly Provider[],
  options: InstallOptions,
): Promise<InventoryProblem[]> {
  const { model, supportedContract, accepts } = rulesOf(options);
  const all = [...providers, ...additions];
  const catalog = createCatalog(options);
  const coreOf = coreFinder(all, model);

  async function installableContract(provider: Provider): Promise<string | InventoryProblem> {
    const contract = await declaredContract(catalog, provider);
    if (isProblem(contract) || accepts(supportedContract, contract)) return contract;
    return problem("UnsupportedContract", { provider: instanceName(provider), contract, supportedContract });
  }

  async function contractProblems(addition: Provider): Promise<InventoryProblem[]> {
    const coreContract = await installableContract(coreOf(addition) ?? addition);
    const contract = await installableContract(addition);
    if (isProblem(coreContract) || isProblem(contract)) return [coreContract, contract].filter(isProblem);
    if (accepts(coreContract, contract)) return [];
    return [problem("ContractMismatch", { provider: instanceName(addition), contract, coreContract })];
  }

  return distinct([
    ...clashes(all, providers.length, model),
    ...(model === "single" ? coreCountProblems(all) : groupProblems(all)),
    ...(await pMap(additions, contractProblems, catalog.limits)).flat(),
  ]);
}

/**
 * The version that `clusterctl init` installs when none is given: the newest on the supported contract,
 * and a pre-release only if there is no stable one.
 * @throws InventoryError if the provider has no release with a metadata.yaml.
 */
export async function defaultVersion(provider: ProviderIdentity, options: InstallOptions): Promise<string> {
  const label = manifestLabel(provider);
  const catalog = createCatalog(options);
  const listing = await catalog.versions(label);
  if (isProblem(listing)) throw new InventoryError(listing);

  async function newestOf(versions: readonly Version[]) {
    const preferred = versions.toSorted((a, b) => Number(isStable(a)) - Number(isStable(b))).reverse();
    let failure: InventoryProblem | undefined;
    for (const version of preferred.slice(0, releasesTried)) {
      const series = await catalog.series(label, version);
      if (!isProblem(series)) return { version, series };
      failure ??= series;
    }
    throw new InventoryError(failure ?? problem("NoVersions", { label }));
  }

  const newest = await newestOf(listing.versions);
  const wanted = seriesForContract(newest.series, rulesOf(options).supportedContract);
  if (!wanted) return newest.version.tag;
  const inSeries = listing.versions.filter(
    ({ major, minor }) => major === wanted.major && minor === wanted.minor,
  );
  return (await newestOf(inSeries)).version.tag;
}
