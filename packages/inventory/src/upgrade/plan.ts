import type { Provider } from "@kubeloom/api/cluster-api";
import type { ManagementGroup } from "../groups.ts";
import { coreCountProblem, upgradeGroups } from "../instances.ts";
import { problem } from "../problems.ts";
import { instanceName, isCoreProvider } from "../provider.ts";
import { contractsFrom } from "../releases/metadata.ts";
import { nextRelease, surveyReleases } from "../releases/survey.ts";
import { rulesOf } from "../rules.ts";
import type { HidingProvider, PlanOptions, UpgradePlan, UpgradePlans } from "./plan-types.ts";
import { type Draft, leftBehind, type Planning, withSteps } from "./steps.ts";

function looksGrouped(providers: readonly Provider[]): boolean {
  const cores = providers.filter(isCoreProvider);
  return cores.length > 1 && cores.every((core) => core.watchedNamespace);
}

/** Settles the model, finds the groups, and only then reads releases. */
export async function startPlanning(providers: readonly Provider[], options: PlanOptions) {
  const inferred = !options.model && !options.strict && looksGrouped(providers);
  const rules = rulesOf(inferred ? { ...options, model: "groups" } : options);
  const groups = upgradeGroups(providers, rules.model);
  const survey = await surveyReleases(providers, options);
  if (inferred) survey.warn(coreCountProblem(providers));
  const planning: Planning = { rules, survey, flags: options.commandFlags ?? {} };
  return { groups, planning };
}

function draftFor(contract: string, { core, providers }: ManagementGroup, planning: Planning): Draft {
  const { survey, rules } = planning;
  const fits = (other: string) => rules.accepts(contract, other);
  const moves = providers.map((provider) => ({
    provider,
    target: nextRelease(survey.find(provider)?.newer ?? [], fits),
  }));
  const staying = moves.flatMap(({ provider, target }) => (target ? [] : provider));

  const present = survey.require(core).contract;
  const reached = moves.find(({ provider }) => provider === core)?.target?.contract ?? present;
  const problems = [
    ...(reached === contract
      ? []
      : [problem("ContractNotReleased", { provider: instanceName(core), contract })]),
    ...staying.flatMap((provider) => (provider === core ? [] : leftBehind(provider, contract, planning))),
  ];

  const hiding = (provider: Provider): HidingProvider => {
    const own = survey.find(provider)?.contract;
    const acceptable = own === undefined ? undefined : provider !== core && fits(own);
    return { instanceName: instanceName(provider), contract: own, acceptable };
  };
  return {
    contract,
    core,
    providers,
    moves,
    problems,
    hiddenBy: contract === present ? [] : staying.map(hiding),
  };
}

/**
 * A plan for the core provider's present contract and for each later one, with the steps that apply it.
 * @throws InventoryError if there is no core provider to plan from, or its releases tell nothing.
 */
export async function planUpgrades(
  providers: readonly Provider[],
  options: PlanOptions,
): Promise<UpgradePlans> {
  const { groups, planning } = await startPlanning(providers, options);
  const { survey } = planning;
  const plans: UpgradePlan[] = [];
  const blocked: UpgradePlan[] = [];
  const causes = (hiding: readonly HidingProvider[]) => hiding.map((each) => each.instanceName);

  for (const group of groups) {
    const { series, installed } = survey.require(group.core);
    for (const contract of contractsFrom(series, installed)) {
      const { plan, warnings } = withSteps(draftFor(contract, group, planning), planning);
      const stuck = plan.hiddenBy.filter(({ acceptable }) => acceptable === false);
      if (stuck.length > 0) {
        blocked.push(plan);
        survey.warn(problem("BlockedPlan", { contract, providers: causes(stuck) }));
        continue;
      }
      plans.push(plan);
      // clusterctl may well find the releases that could not be read here.
      const upToDate = plan.hiddenBy.filter(({ acceptable }) => acceptable);
      if (upToDate.length > 0) survey.warn(problem("HiddenPlan", { contract, providers: causes(upToDate) }));
      for (const warning of [...plan.problems, ...warnings]) survey.warn(warning);
    }
  }
  return { plans, blocked, warnings: survey.warnings() };
}
