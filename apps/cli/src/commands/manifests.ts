import { toCrd } from "@kubeloom/api";
import { Command } from "commander";
import { print } from "../output.ts";

async function printManifests(): Promise<void> {
  const { FleetReport, NodePolicy } = await import("@kubeloom/operator");
  const { formatYaml } = await import("../files/yaml.ts");
  print(formatYaml([NodePolicy, FleetReport].map(toCrd)).trimEnd());
}

export function manifestsCommand(): Command {
  return new Command("manifests")
    .description("Print the CustomResourceDefinitions of the example operator")
    .addHelpText("after", "\nExample:\n  kubeloom manifests | kubectl apply --server-side -f -")
    .action(printManifests);
}
