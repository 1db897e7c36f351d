import type { Provider } from "@kubeloom/api/cluster-api";
import { duplicateProblems } from "../instances.ts";
import { type InventoryProblem, problem } from "../problems.ts";
import { instanceName } from "../provider.ts";
import type { Release, Survey } from "../releases/survey.ts";
import type { Rules } from "../rules.ts";
import { canBeNamed, type Change, commandFor } from "./command.ts";
import type { CommandFlags, PlanItem, UpgradePlan, UpgradeStep } from "./plan-types.ts";
import { clusterctlRefuses, hasSkewLimit, stopsBefore } from "./skew.ts";

export interface Planning {
  readonly survey: Survey;
  readonly rules: Rules;
  readonly flags: CommandFlags;
}

/** A plan before it is cut into steps. */
export interface Draft extends Pick<UpgradePlan, "contract" | "hiddenBy" | "problems"> {
  readonly core: Provider;
  /** The whole group, whether a provider moves or not. */
  readonly providers: readonly Provider[];
  readonly moves: readonly { readonly provider: Provider; readonly target: Release | undefined }[];
}

interface Route {
  readonly provider: Provider;
  readonly item: PlanItem;
  readonly problem?: InventoryProblem;
  readonly warning?: InventoryProblem;
}

function routeOf({ provider, target }: Draft["moves"][number], { survey, rules }: Planning): Route {
  const { version = "" } = provider;
  const contract = survey.find(provider)?.contract;
  const item = { instanceName: instanceName(provider), version, contract, nextVersion: target?.tag, via: [] };
  const direct = { provider, item };
  if (!target) return direct;
  const move = { provider: item.instanceName, version, nextVersion: target.tag };
  if (!canBeNamed(provider))
    return { ...direct, problem: problem("InvalidProviderName", { provider: move.provider }) };
  if (rules.model === "groups" || !hasSkewLimit(provider)) return direct;

  const info = survey.require(provider);
  const via = stopsBefore(target, info)?.map(({ tag }) => tag);
  if (via?.length === 0) return direct;
  if (via) return { provider, item: { ...item, via }, warning: problem("SplitUpgrade", { ...move, via }) };
  return clusterctlRefuses(info.installed, target)
    ? { ...direct, problem: problem("SkipsTooManyMinors", move) }
    : { ...direct, warning: problem("UntestedUpgrade", move) };
}

/** Every provider starts in the first step, so that none is left behind when the core changes its contract. */
function stepsOf(routes: readonly Route[], core: Provider, { rules, flags }: Planning): UpgradeStep[] {
  const steps: (Change & { version: string })[][] = [];
  for (const { provider, item } of routes) {
    if (item.nextVersion === undefined) continue;
    [...item.via, item.nextVersion].forEach((nextVersion, i) => {
      (steps[i] ??= []).push({ provider, version: item.via[i - 1] ?? item.version, nextVersion });
    });
  }
  return steps.map((changes) => ({
    items: changes.map(({ provider, ...versions }) => ({
      instanceName: instanceName(provider),
      ...versions,
    })),
    command: commandFor(changes, { core, model: rules.model, flags }),
  }));
}

/** Finishes a plan. The warnings are those of its steps, so a plan that cannot be applied has none. */
export function withSteps(
  draft: Draft,
  planning: Planning,
): { plan: UpgradePlan; warnings: InventoryProblem[] } {
  const { contract, core, hiddenBy } = draft;
  const { model, supportedContract, accepts } = planning.rules;
  const routes = draft.moves.map((move) => routeOf(move, planning));
  const problems = [
    ...draft.problems,
    ...duplicateProblems(draft.providers, model),
    ...routes.flatMap((route) => route.problem ?? []),
  ];
  const steps = problems.length > 0 ? [] : stepsOf(routes, core, planning);
  const supported = contract === supportedContract;

  const warnings = routes.flatMap((route) => route.warning ?? []);
  // clusterctl does not start on a cluster whose present contract it no longer knows.
  const present = planning.survey.require(core).contract;
  if (supported && model === "single" && !accepts(contract, present)) {
    warnings.push(
      problem("UnsupportedContract", { provider: instanceName(core), contract: present, supportedContract }),
    );
  }
  const items = routes.map(({ item }) => item);
  return {
    plan: { contract, core: instanceName(core), items, steps, supported, hiddenBy, problems },
    warnings: steps.length > 0 ? warnings : [],
  };
}

/** The problem with keeping a provider as it is beside a core provider on `coreContract`, if there is one. */
export function leftBehind(
  provider: Provider,
  coreContract: string,
  { survey, rules }: Planning,
): InventoryProblem[] {
  const contract = survey.find(provider)?.contract;
  if (contract === undefined || rules.accepts(coreContract, contract)) return [];
  return [problem("ProviderLeftBehind", { provider: instanceName(provider), contract, coreContract })];
}
