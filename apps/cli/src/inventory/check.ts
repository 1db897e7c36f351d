import { checkInventory } from "@kubeloom/inventory";
import { note, table } from "../output.ts";
import { loadInventory, loadSource } from "./load.ts";
import type { CheckOptions } from "./options.ts";
import { printResult } from "./print.ts";

export async function printCheck(options: CheckOptions): Promise<void> {
  const inventory = await loadInventory(options);
  const { providers } = inventory;
  const readsReleases = options.contracts || options.repository !== undefined || options.config !== undefined;
  const source = readsReleases ? await loadSource(inventory, options) : undefined;
  const { problems, unchecked, warnings } = await checkInventory(providers, { ...options, source });
  const contractsChecked = unchecked.length === 0;

  printResult(options, {
    json: { problems, contractsChecked },
    text: () =>
      problems.length > 0
        ? table(
            ["PROBLEM", "DETAIL"],
            problems.map(({ reason, message }) => [reason, message]),
          )
        : `No problems in ${providers.length} ${providers.length === 1 ? "provider" : "providers"}.`,
    warnings: [...inventory.warnings, ...warnings],
  });
  if (!contractsChecked && options.output === "table") {
    note(
      source
        ? `The contracts of ${unchecked.length} of ${providers.length} providers were not checked: see the warnings.`
        : "Contracts were not checked: add --contracts, or --repository DIR.",
    );
  }
  if (problems.length > 0) process.exitCode = 1;
}
