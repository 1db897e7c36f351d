import { Command, Option } from "commander";
import { withClusterOptions } from "../cluster-options.ts";
import type { CheckOptions, InventoryOptions, PlanOptions } from "../inventory/options.ts";
import { collect } from "../repeatable.ts";

function subcommand(name: string, description: string, examples: readonly string[]): Command {
  const lines = examples.map((example) => `  kubeloom inventory ${name} ${example}`.trimEnd());
  return withClusterOptions(new Command(name))
    .description(description)
    .option(
      "-f, --filename <file>",
      "read a file, a folder or - instead of the cluster (repeatable)",
      collect,
    )
    .addOption(
      new Option("-o, --output <format>", "how to print").choices(["table", "json"]).default("table"),
    )
    .addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

const repositoryFlag = "--repository <dir>";

function withReleaseOptions(command: Command): Command {
  return command
    .option(repositoryFlag, "read releases only from DIR/<manifest label>/<version>/metadata.yaml")
    .option(
      "--config <file>",
      "the clusterctl.yaml that says where providers publish (default: clusterctl's)",
    )
    .addOption(
      new Option("--github-api-url <url>", "a mirror of GitHub's API, which then gets $GITHUB_TOKEN").env(
        "KUBELOOM_GITHUB_API_URL",
      ),
    )
    .addOption(
      new Option(
        "--model <model>",
        "one core provider, as today, or the management groups of clusterctl v0.3",
      ).choices(["single", "groups"]),
    )
    .option(
      "--supported-contract <contract>",
      "the contract that your clusterctl installs (default: v1beta2)",
    )
    .option("--strict", "fail on an odd tag, an unknown provider or bad metadata instead of warning");
}

export function inventoryCommand(): Command {
  const groups = subcommand("groups", "List the providers by management group", [
    "",
    "-f providers.yaml -o json",
  ])
    // So that a script can pass the same flags to all three.
    .addOption(new Option(repositoryFlag).hideHelp())
    .action(async (options: InventoryOptions) =>
      (await import("../inventory/groups.ts")).printGroups(options),
    );

  const check = withReleaseOptions(
    subcommand("check", "List every problem of the inventory, and exit 1 if there is one", [
      "--contracts",
      "-f providers.yaml --repository ./releases",
    ]),
  )
    .option("--contracts", "read releases to check contracts too (implied by --repository and --config)")
    .action(async (options: CheckOptions) => (await import("../inventory/check.ts")).printCheck(options));

  const plan = withReleaseOptions(
    subcommand("plan", "Plan upgrades, and print the clusterctl command for each step", [
      "",
      "-f providers.yaml --repository ./releases -o json",
      "--to cluster-api:v1.13.5 --to infrastructure-aws:v2.11.1",
    ]),
  )
    .option(
      "--to <provider:version>",
      "plan this upgrade only, by manifest label or instance name (repeatable)",
      collect,
    )
    .action(async (options: PlanOptions) => (await import("../inventory/plan.ts")).printPlans(options));

  return new Command("inventory")
    .description("Check Cluster API providers and plan upgrades")
    .addHelpText("after", "\nExample:\n  kubeloom inventory plan --context management")
    .addCommand(groups)
    .addCommand(check)
    .addCommand(plan);
}
