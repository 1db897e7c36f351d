import { assertValid } from "@kubeloom/api";
import type { Provider } from "@kubeloom/api/cluster-api";
import { InventoryError } from "../errors.ts";
import { findGroup } from "../groups.ts";
import { coreCountProblem } from "../instances.ts";
import { groupBy } from "../maps.ts";
import { type InventoryProblem, problem } from "../problems.ts";
import { instanceName, manifestLabel } from "../provider.ts";
import { contractOf } from "../releases/metadata.ts";
import type { Release, Survey } from "../releases/survey.ts";
import { compareVersions, parseVersion } from "../releases/version.ts";
import type { PlanOptions, UpgradePlan, UpgradeTarget } from "./plan-types.ts";
import { startPlanning } from "./plan.ts";
import { leftBehind, withSteps } from "./steps.ts";

function refuse(reason: InventoryProblem): never {
  throw new InventoryError(reason);
}

function wantedRelease(provider: Provider, text: string, survey: Survey): Release & { contract: string } {
  const label = manifestLabel(provider);
  const wanted = parseVersion(text) ?? refuse(problem("InvalidVersion", { label, versions: [text] }));
  const { series, installed, releases } = survey.require(provider);
  const contract =
    contractOf(series, wanted) ?? refuse(problem("UnknownReleaseSeries", { label, versions: [wanted.tag] }));
  const move = { provider: instanceName(provider), version: installed.tag, nextVersion: wanted.tag };
  if (compareVersions(wanted, installed) < 0) survey.warn(problem("Downgrade", move));
  if (!releases.some(({ tag }) => tag === wanted.tag)) survey.warn(problem("UnpublishedVersion", move));
  return { ...wanted, contract };
}

/**
 * A plan that takes the named instances to the given versions. With groups, all must be in one group.
 * @throws InventoryError if an instance or a version is unknown, or if the contracts would not agree.
 */
export async function planCustomUpgrade(
  providers: readonly Provider[],
  targets: readonly UpgradeTarget[],
  options: PlanOptions,
): Promise<{ readonly plan: UpgradePlan; readonly warnings: readonly InventoryProblem[] }> {
  const named = groupBy(targets, (target) => target.instanceName);
  const repeats = [...named].filter(([, same]) => same.length > 1);
  assertValid(
    "the upgrade",
    repeats.map(([field]) => ({ field, message: "is named more than once" })),
  );

  const { groups, planning } = await startPlanning(providers, options);
  const { survey, rules } = planning;
  const group =
    findGroup(groups, targets[0]?.instanceName ?? "") ?? groups[0] ?? refuse(coreCountProblem(providers));
  const { core } = group;

  const [coreTarget] = named.get(instanceName(core)) ?? [];
  const { contract } = coreTarget
    ? wantedRelease(core, coreTarget.nextVersion, survey)
    : survey.require(core);
  const { supportedContract } = rules;
  if (contract !== supportedContract) {
    refuse(problem("UnsupportedContract", { provider: instanceName(core), contract, supportedContract }));
  }

  const members = groupBy(group.providers, instanceName);
  const moves = targets.map(({ instanceName: name, nextVersion }) => {
    const provider = members.get(name)?.[0] ?? refuse(problem("UnknownProvider", { provider: name }));
    const target = wantedRelease(provider, nextVersion, survey);
    if (rules.accepts(contract, target.contract)) return { provider, target };
    return refuse(
      problem("ContractMismatch", { provider: name, contract: target.contract, coreContract: contract }),
    );
  });
  for (const provider of group.providers) {
    if (!named.has(instanceName(provider))) leftBehind(provider, contract, planning).forEach(refuse);
  }

  const { plan, warnings } = withSteps({ ...group, contract, moves, hiddenBy: [], problems: [] }, planning);
  return { plan, warnings: [...survey.warnings(), ...warnings] };
}
