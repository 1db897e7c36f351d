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
  /** What could not be read, and so was not checked. */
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
  if (!source) return { problems: inventoryProblems(providers, options), warnings: [] };
  const unrecorded = providers.filter(({ operator }) => !operator?.contract);
  const survey = await surveyReleases(unrecorded, { ...options, source });
  const problems = problemsOf(
    providers,
    rulesOf(options),
    (provider) => provider.operator?.contract || survey.find(provider)?.contract,
  );
  return { problems, warnings: survey.warnings() };
}
