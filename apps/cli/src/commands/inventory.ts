import { Command } from "commander";

export function inventoryCommand(): Command {
  return new Command("inventory").description("Check Cluster API providers and plan upgrades");
}
