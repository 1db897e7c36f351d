import type { Provider } from "@kubeloom/api/cluster-api";
import { groupProblems } from "./groups.ts";
import { coreCountProblems, coreFinder, duplicateProblems, watchOverlaps } from "./instances.ts";
import { type InventoryProblem, problem } from "./problems.ts";
import { type InstalledProvider, instanceName, isCoreProvider } from "./provider.ts";
import { type SurveyOptions, surveyReleases } from "./releases/survey.ts";
import { type RuleOptions, type Rules, rulesOf } from "./rules.ts";

export interface CheckOptions extends RuleOptions, Partial<SurveyOptions> {}

export interface CheckResult {
  readonly problems: readonly InventoryProblem[];
  /** The instances whose contract is unknown, and so was not checked. */
  readonly unchecked: readonly string[];
  /** What could not be read. */
  readonly warnings: readonly InventoryProblem[];
}

function* contractProblems(
  providers: readonly Provider[],
  { model, supportedContract, accepts }: Rules,
  contractOf: (provider: Provider) => string | undefined,
): Generator<InventoryProblem> {
  const coreOf = coreFinder(providers, model);
  for (const member of providers) {
    const [contract, core] = [contractOf(member), coreOf(member)];
    const coreContract = core && contractOf(core);
    if (!contract || !coreContract) continue;
    const provider = instanceName(member);
    if (!accepts(coreContract, contract))
      yield problem("ContractMismatch", { provider, contract, coreContract });
    if (member === core && model === "single" && !accepts(supportedContract, contract)) {
      yield problem("UnsupportedContract", { provider, contract, supportedContract });
    }
  }
}

function problemsOf(
  providers: readonly Provider[],
  rules: Rules,
  contractOf: (provider: InstalledProvider) => string | undefined,
): InventoryProblem[] {
  return [
    ...(rules.model === "single" ? coreCountProblems(providers) : []),
    ...groupProblems(providers),
    ...duplicateProblems(providers, rules.model),
    // Cores that overlap are among the group problems.
    ...watchOverlaps(providers.filter((provider) => !isCoreProvider(provider))).values(),
    ...contractProblems(providers, rules, contractOf),
  ];
}

/**
 * Every problem that the entries show by themselves. Only the Cluster API Operator records contracts:
 * for clusterctl's entries, {@link checkInventory} looks them up.
 */
export function inventoryProblems(
  providers: readonly Provider[],
  options: RuleOptions = {},
): InventoryProblem[] {
  return problemsOf(providers, rulesOf(options), ({ operator }) => operator?.contract);
}

/** Every problem of {@link inventoryProblems}, with the contracts that `source` tells. */
export async function checkInventory(
  providers: readonly InstalledProvider[],
  { source, ...options }: CheckOptions = {},
): Promise<CheckResult> {
  const unrecorded = providers.filter(({ operator }) => !operator?.contract);
  const survey = source && (await surveyReleases(unrecorded, { ...options, source }));
  const contractOf = (provider: InstalledProvider) =>
    provider.operator?.contract || survey?.find(provider)?.contract;
  return {
    problems: problemsOf(providers, rulesOf(options), contractOf),
    unchecked: providers.filter((provider) => !contractOf(provider)).map(instanceName),
    warnings: survey?.warnings() ?? [],
  };
}
