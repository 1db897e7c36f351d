// Aliases, not interfaces: a user's declaration files can spell these out, though they are not exported.
type Of = {
  /** An instance name. */
  readonly provider: string;
};
type OfReleases = {
  /** A manifest label. */
  readonly label: string;
};
type Cores = {
  /** The first 20 of `count`. */
  readonly coreProviders: readonly string[];
  readonly count: number;
};
type Pair = {
  readonly providers: readonly [string, string];
};
type Move = Of & {
  readonly version: string;
  readonly nextVersion: string;
};
type Contracts = Of & {
  readonly contract: string;
  readonly coreContract: string;
};
type PlanCauses = {
  readonly contract: string;
  readonly providers: readonly string[];
};

/** What each kind of problem carries. */
type Details = {
  OverlappingCoreProviders: Pair;
  NoCoreProvider: Of;
  MultipleCoreProviders: Of & Cores;
  CoreProviderCount: Cores;
  DuplicateProvider: OfReleases & { readonly providers: readonly string[] };
  WatchOverlap: Pair;
  NotInstalled: Of;
  IncompleteEntry: { readonly entry: string; readonly fields: readonly string[] };
  ContractMismatch: Contracts;
  UnsupportedContract: Of & { readonly contract: string; readonly supportedContract: string };

  NoRepository: OfReleases & { readonly detail: string };
  NoVersions: OfReleases;
  InvalidVersion: OfReleases & { readonly versions: readonly string[] };
  MetadataMissing: OfReleases & { readonly version: string };
  InvalidMetadata: OfReleases & { readonly version: string; readonly detail: string };
  UnknownReleaseSeries: OfReleases & { readonly versions: readonly string[] };

  UnknownProvider: Of;
  InvalidProviderName: Of;
  ProviderLeftBehind: Contracts;
  ContractNotReleased: Of & { readonly contract: string };
  SkipsTooManyMinors: Move;
  SplitUpgrade: Move & { readonly via: readonly string[] };
  UntestedUpgrade: Move;
  Downgrade: Move;
  UnpublishedVersion: Move;
  HiddenPlan: PlanCauses;
  BlockedPlan: PlanCauses;
};

export type ProblemReason = Extract<keyof Details, string>;

/** Something wrong with an inventory, its releases or an upgrade. `reason` tells which other fields it has. */
export type InventoryProblem<Reason extends ProblemReason = ProblemReason> = {
  [R in Reason]: { readonly reason: R; readonly message: string } & Details[R];
}[Reason];

export const coresListed = 20;
const namesShown = 5;
const longestMessage = 1000;

function listOf(names: readonly string[], count = names.length): string {
  const rest = count - namesShown;
  return names.slice(0, namesShown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

const jump = (move: Move) => `${move.provider} from ${move.version} to ${move.nextVersion}`;

const describe: { [R in ProblemReason]: (details: Details[R]) => string } = {
  OverlappingCoreProviders: (p) => `core providers ${p.providers.join(" and ")} watch the same namespaces`,
  NoCoreProvider: (p) => `no core provider watches the namespaces that ${p.provider} does`,
  MultipleCoreProviders: (p) =>
    `${p.provider} watches the namespaces of several core providers: ${listOf(p.coreProviders, p.count)}`,
  CoreProviderCount: (p) =>
    `there must be one core provider, but there ${p.count === 0 ? "is none" : `are ${p.count}: ${listOf(p.coreProviders, p.count)}`}`,
  DuplicateProvider: (p) => `${p.label} has more than one instance: ${listOf(p.providers)}`,
  WatchOverlap: (p) => `${p.providers.join(" and ")} are the same provider and watch the same namespaces`,
  NotInstalled: (p) => `${p.provider} has no status.installedVersion, so its spec.version stands in`,
  IncompleteEntry: (p) => `Provider ${p.entry} lacks ${listOf(p.fields)}`,
  ContractMismatch: (p) =>
    `${p.provider} follows contract ${p.contract}, which a core provider on ${p.coreContract} does not accept`,
  UnsupportedContract: (p) =>
    `${p.provider} on contract ${p.contract} needs another clusterctl than the one for ${p.supportedContract}`,

  NoRepository: (p) =>
    `the releases of ${p.label || "an entry without providerName"} cannot be found: ${p.detail}`,
  NoVersions: (p) => `${p.label} has no releases`,
  InvalidVersion: (p) =>
    `${p.label}: not a semantic version: ${listOf(p.versions.map((version) => JSON.stringify(version)))}`,
  MetadataMissing: (p) => `${p.label} ${p.version} has no metadata.yaml`,
  InvalidMetadata: (p) => `the metadata.yaml of ${p.label} ${p.version} is invalid: ${p.detail}`,
  UnknownReleaseSeries: (p) =>
    `the metadata.yaml of ${p.label} has no release series for ${listOf(p.versions)}`,

  UnknownProvider: (p) => `${p.provider} is not among the installed providers`,
  InvalidProviderName: (p) =>
    `${p.provider} cannot be named in a command: it needs a known type, and a name that is a DNS label`,
  ProviderLeftBehind: (p) =>
    `${p.provider} would stay on contract ${p.contract}, which a core provider on ${p.coreContract} does not accept`,
  ContractNotReleased: (p) => `${p.provider} has no stable release on contract ${p.contract} yet`,
  SkipsTooManyMinors: (p) =>
    `clusterctl refuses to take ${jump(p)}: it needs a release at most three minor versions ahead to stop at`,
  SplitUpgrade: (p) =>
    `taking ${jump(p)} is more than three minor versions at once: go through ${listOf(p.via)} first`,
  UntestedUpgrade: (p) =>
    `clusterctl lets you take ${jump(p)} at once, but Cluster API supports three minor versions at most: upgrade within the present contract first`,
  Downgrade: (p) => `taking ${jump(p)} is a downgrade, which Cluster API does not support`,
  UnpublishedVersion: (p) => `${p.nextVersion} is not among the releases of ${p.provider}`,
  HiddenPlan: (p) =>
    `clusterctl hides the plan for ${p.contract}, because it finds no newer release of ${listOf(p.providers)}`,
  BlockedPlan: (p) => `contract ${p.contract} is out of reach: no release fits it for ${listOf(p.providers)}`,
};

export function problem<R extends ProblemReason>(reason: R, details: Details[R]): InventoryProblem<R> {
  const text = describe[reason](details);
  const message = text.length > longestMessage ? `${text.slice(0, longestMessage)}…` : text;
  return { reason, message, ...details };
}

/** The problems in their order, without repeats. */
export function distinct(problems: readonly InventoryProblem[]): InventoryProblem[] {
  return [...new Map(problems.map((each) => [each.message, each])).values()];
}
