import { Provider } from "@kubeloom/api/cluster-api";
import {
  checkInstall,
  checkUpgrade,
  defineProvider,
  type InventoryProblem,
  isInventoryError,
  planCustomUpgrade,
  planUpgrades,
  type ProviderFields,
  type ReleaseSource,
  type RuleOptions,
  type UpgradePlan,
} from "@kubeloom/inventory";
import {
  contractOf,
  contractsFrom,
  type ReleaseSeries,
  seriesForContract,
} from "../../packages/inventory/src/releases/metadata.ts";
import { nextRelease, releasesAbove, surveyReleases } from "../../packages/inventory/src/releases/survey.ts";
import {
  compareVersions,
  parseVersion,
  type Version,
} from "../../packages/inventory/src/releases/version.ts";
import type { Actual, Suite } from "../suite.ts";

interface Published {
  versions: string[];
  metadata: Record<string, ReleaseSeries[]>;
}

interface Input extends RuleOptions {
  providers: ProviderFields[];
  repositories: Record<string, Published>;
}

interface CustomInput extends Input {
  items: { provider: string; nextVersion: string }[];
}

interface SeriesInput {
  currentVersion: string;
  releaseSeries: ReleaseSeries[];
}

function version(text: string): Version {
  const parsed = parseVersion(text);
  if (!parsed) throw new Error(`${text} is not a version`);
  return parsed;
}

function sourceOf(publishedBy: (label: string) => Published | undefined): ReleaseSource {
  return (label) => {
    const published = publishedBy(label);
    return (
      published && {
        location: label,
        versions: () => Promise.resolve(published.versions),
        metadata(text) {
          const releaseSeries = published.metadata[text] ?? published.metadata[version(text).tag];
          const file = { apiVersion: Provider.apiVersion, kind: "Metadata", releaseSeries };
          return Promise.resolve(releaseSeries && JSON.stringify(file));
        },
      }
    );
  };
}

const installed = (input: Input) => input.providers.map(defineProvider);

const optionsOf = ({ model, supportedContract, repositories }: Input) => ({
  model,
  supportedContract,
  strict: true,
  source: sourceOf((label) => repositories[label]),
});

const refusal = (problem: InventoryProblem): Actual => ({ ...problem, error: problem.reason });

function refused(error: unknown): Actual {
  if (isInventoryError(error)) return refusal(error.problem);
  throw error;
}

const summary = ({ contract, core, items }: UpgradePlan) => ({
  contract,
  core,
  items: items.map((item) => ({ provider: item.instanceName, nextVersion: item.nextVersion ?? null })),
});

async function customPlan(input: CustomInput): Promise<UpgradePlan> {
  const targets = input.items.map(({ provider, nextVersion }) => ({ instanceName: provider, nextVersion }));
  return (await planCustomUpgrade(installed(input), targets, optionsOf(input))).plan;
}

export const suite: Suite = {
  // The cases record what clusterctl shows: the plans that nothing hides.
  plan: (input: Input) =>
    planUpgrades(installed(input), optionsOf(input)).then(
      ({ plans }) => ({ plans: plans.filter(({ hiddenBy }) => hiddenBy.length === 0).map(summary) }),
      refused,
    ),
  customPlan: (input: CustomInput) => customPlan(input).then(summary, refused),
  checkUpgrade: (input: CustomInput) =>
    customPlan(input).then((plan) => {
      const [first] = checkUpgrade(installed(input), plan, optionsOf(input));
      return first ? refusal(first) : summary(plan);
    }, refused),
  async install(input: Input & { install: ProviderFields[] }) {
    const [first] = await checkInstall(installed(input), input.install.map(defineProvider), optionsOf(input));
    return first ? refusal(first) : { ok: true };
  },
  upgradeInfo(input: { provider: ProviderFields; repository: Published }) {
    const provider = defineProvider(input.provider);
    return surveyReleases([provider], { source: sourceOf(() => input.repository), strict: true })
      .then((survey) => survey.require(provider))
      .then(
        ({ contract, newer }) => ({ currentContract: contract, nextVersions: newer.map(({ tag }) => tag) }),
        refused,
      );
  },
  contracts: (input: SeriesInput) => ({
    contracts: contractsFrom(input.releaseSeries, version(input.currentVersion)),
  }),
  nextVersion(input: SeriesInput & { versions: string[]; contracts: string[] }) {
    const releases = input.versions
      .map(version)
      .sort(compareVersions)
      .map((each) => ({ ...each, contract: contractOf(input.releaseSeries, each) }));
    const newer = releasesAbove(releases, version(input.currentVersion));
    return { nextVersion: nextRelease(newer, (contract) => input.contracts.includes(contract))?.tag ?? null };
  },
  seriesForContract: (input: { releaseSeries: ReleaseSeries[]; contract: string }) => ({
    series: seriesForContract(input.releaseSeries, input.contract) ?? null,
  }),
  parseVersion({ text }: { text: string }) {
    const parsed = parseVersion(text);
    return { valid: parsed !== undefined, tag: parsed?.tag };
  },
};
