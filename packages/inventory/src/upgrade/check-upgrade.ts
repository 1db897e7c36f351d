import type { Provider } from "@kubeloom/api/cluster-api";
import { duplicateProblems } from "../instances.ts";
import { groupBy } from "../maps.ts";
import { type InventoryProblem, problem } from "../problems.ts";
import { instanceName, manifestLabel } from "../provider.ts";
import { parseVersion } from "../releases/version.ts";
import { type RuleOptions, rulesOf } from "../rules.ts";
import type { PlanItem, UpgradePlan } from "./plan-types.ts";
import { clusterctlRefuses, hasSkewLimit } from "./skew.ts";

/** A plan, or a plan with the items of one of its steps. */
export interface Upgrade extends Pick<UpgradePlan, "contract" | "core"> {
  readonly items: readonly Pick<PlanItem, "instanceName" | "nextVersion">[];
}

function skewProblems(provider: Provider, nextVersion: string): InventoryProblem[] {
  const { version = "" } = provider;
  const [from, to] = [parseVersion(version), parseVersion(nextVersion)];
  if (!from || !to) {
    return [
      problem("InvalidVersion", { label: manifestLabel(provider), versions: [from ? nextVersion : version] }),
    ];
  }
  if (!clusterctlRefuses(from, to)) return [];
  return [problem("SkipsTooManyMinors", { provider: instanceName(provider), version, nextVersion })];
}

/** Every reason why clusterctl would refuse to apply all of an upgrade's items at once to this inventory. */
export function checkUpgrade(
  providers: readonly Provider[],
  { contract, core, items }: Upgrade,
  options: RuleOptions = {},
): InventoryProblem[] {
  const { model, supportedContract } = rulesOf(options);
  const installed = groupBy(providers, instanceName);
  return [
    ...(contract === supportedContract
      ? []
      : [problem("UnsupportedContract", { provider: core, contract, supportedContract })]),
    ...duplicateProblems(providers, model),
    ...items.flatMap(({ instanceName: name, nextVersion }) => {
      if (!nextVersion) return [];
      const [provider] = installed.get(name) ?? [];
      if (!provider) return problem("UnknownProvider", { provider: name });
      return model === "single" && hasSkewLimit(provider) ? skewProblems(provider, nextVersion) : [];
    }),
  ];
}
