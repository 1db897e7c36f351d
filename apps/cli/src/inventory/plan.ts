import {
  type HidingProvider,
  type Inventory,
  InventoryError,
  instanceName,
  manifestLabel,
  planCustomUpgrade,
  type PlanItem,
  planUpgrades,
  type UpgradePlan,
  type UpgradePlans,
  type UpgradeTarget,
} from "@kubeloom/inventory";
import { printable, table } from "../output.ts";
import { loadInventory, loadSource } from "./load.ts";
import type { PlanOptions } from "./options.ts";
import { printResult } from "./print.ts";

function targetOf(word: string, { providers }: Inventory): UpgradeTarget {
  const [name, nextVersion, ...rest] = word.split(":");
  if (!name || !nextVersion || rest.length > 0) {
    throw new Error(
      `--to takes PROVIDER:VERSION, such as infrastructure-aws:v2.11.1, not ${JSON.stringify(word)}`,
    );
  }
  const [match, another] = providers.filter((provider) => manifestLabel(provider) === name).map(instanceName);
  if (another) throw new Error(`${name} has several instances: name one, such as ${match}`);
  const meant = match ? [] : providers.filter(({ providerName }) => providerName === name).map(manifestLabel);
  if (meant.length > 0)
    throw new Error(`--to needs the type of ${name} too: write ${[...new Set(meant)].join(" or ")}`);
  return { instanceName: match ?? name, nextVersion };
}

async function makePlans(inventory: Inventory, options: PlanOptions): Promise<UpgradePlans> {
  const { kubeconfig, context, config, to } = options;
  const source = await loadSource(inventory, options);
  const planOptions = { ...options, source, commandFlags: { kubeconfig, context, config } };
  if (!to) return planUpgrades(inventory.providers, planOptions);
  const targets = to.map((word) => targetOf(word, inventory));
  const { plan, warnings } = await planCustomUpgrade(inventory.providers, targets, planOptions);
  if (plan.problems[0]) throw new InventoryError(plan.problems[0]);
  return { plans: [plan], blocked: [], warnings };
}

function advice({ contract, steps, supported, problems }: UpgradePlan): string[] {
  if (problems.length > 0)
    return ["This plan cannot be applied:", ...problems.map(({ message }) => `  ${message}`)];
  if (steps.length === 0) return ["Nothing to upgrade."];
  const needsOtherTool = !supported && steps.some(({ command }) => command.startsWith("clusterctl"));
  const tool = needsOtherTool ? `, with a clusterctl for contract ${contract}` : "";
  const order = steps.length > 1 ? ` in ${steps.length} steps, letting each finish` : "";
  return [`Apply it${order}${tool}:`, ...steps.map(({ command }) => `  ${command}`)];
}

function remark({ contract, via }: PlanItem, hiding: HidingProvider | undefined): string {
  if (contract === undefined) return "not planned: see the warnings";
  if (hiding)
    return `${hiding.acceptable ? "may stay" : "stuck"} on ${contract}; hides this plan in clusterctl`;
  return via.length > 0 ? `via ${via.join(", ")}` : "";
}

function planText(plan: UpgradePlan): string {
  const hiding = new Map(plan.hiddenBy.map((provider) => [provider.instanceName, provider]));
  const rows = plan.items.map((item) => [
    item.instanceName,
    item.version,
    item.nextVersion,
    remark(item, hiding.get(item.instanceName)),
  ]);
  return [
    printable(`Contract ${plan.contract} (core provider ${plan.core})`),
    table(["PROVIDER", "VERSION", "NEXT VERSION", "NOTE"], rows),
    ...advice(plan).map(printable),
  ].join("\n");
}

export async function printPlans(options: PlanOptions): Promise<void> {
  const inventory = await loadInventory(options);
  const { plans, blocked, warnings } = await makePlans(inventory, options);
  printResult(options, {
    json: { plans, blocked },
    text: () => [...plans, ...blocked].map(planText).join("\n\n") || "No providers are installed.",
    warnings: [...inventory.warnings, ...warnings],
  });
}
