import { toCrd } from "@kubeloom/api";
import { Command } from "commander";
import { print } from "../output.ts";

async function printManifests(): Promise<void> {
  const [{ FleetReport, NodePolicy }, { stringify }] = await Promise.all([
    import("@kubeloom/operator"),
    import("yaml"),
  ]);
  // kubectl reads YAML 1.1, in which words such as "on" need quotes.
  const options = { version: "1.1", aliasDuplicateObjects: false } as const;
  print(
    [NodePolicy, FleetReport]
      .map((resource) => stringify(toCrd(resource), options))
      .join("---\n")
      .trimEnd(),
  );
}

export function manifestsCommand(): Command {
  return new Command("manifests")
    .description("Print the CustomResourceDefinitions of the example operator")
    .addHelpText("after", "\nExample:\n  kubeloom manifests | kubectl apply --server-side -f -")
    .action(printManifests);
}
