import { instanceName, managementGroups } from "@kubeloom/inventory";
import { table } from "../output.ts";
import { loadInventory } from "./load.ts";
import type { InventoryOptions } from "./options.ts";
import { printResult } from "./print.ts";

export async function printGroups(options: InventoryOptions): Promise<void> {
  const { providers, warnings } = await loadInventory(options);
  const groups = managementGroups(providers).map((group) => ({
    core: instanceName(group.core),
    providers: group.providers.map((provider) => ({
      instanceName: instanceName(provider),
      type: provider.type,
      version: provider.version,
      watchedNamespace: provider.watchedNamespace || undefined,
    })),
  }));
  const text = () => {
    if (groups.length === 0) return "No providers are installed.";
    const rows = groups.flatMap(({ core, providers: members }) =>
      members.map((each) => [
        core,
        each.instanceName,
        each.type,
        each.version,
        each.watchedNamespace ?? "(all)",
      ]),
    );
    return table(["GROUP", "PROVIDER", "TYPE", "VERSION", "WATCHES"], rows);
  };
  printResult(options, { json: { groups }, text, warnings });
}
