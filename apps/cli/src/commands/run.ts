import { resourceName } from "@kubeloom/api";
import { PlacementRule } from "@kubeloom/api/ocm";
import { Command, Option } from "commander";
import { type ClusterOptions, connectTo, withClusterOptions } from "../cluster-options.ts";
import { interruptSignal } from "../interrupt.ts";
import { createLogger, type LogLevel, logLevels } from "../logger.ts";

interface RunOptions extends ClusterOptions {
  readonly controllers?: string;
  readonly logLevel: LogLevel;
}

/** The controllers that write what a hub's own controllers write, and so run only when named. */
const hubControllers = [{ name: "placementrule", resource: PlacementRule }] as const;

async function run(options: RunOptions): Promise<void> {
  const signal = interruptSignal();
  const { controllerNames, createFleetOperator, defaultControllers } = await import("@kubeloom/operator");
  const controllers =
    options.controllers?.split(",").map((word) => {
      const name = controllerNames.find((known) => known === word.trim());
      if (name) return name;
      throw new Error(
        `there is no controller ${JSON.stringify(word)}: choose from ${controllerNames.join(", ")}`,
      );
    }) ?? defaultControllers;

  const logger = await createLogger(options.logLevel);
  using client = await connectTo(options, logger);
  // Also the first contact with the server: a wrong address or credential ends the command here.
  for (const { name, resource } of hubControllers) {
    if ((await client.discover(resource, { signal })) && !controllers.includes(name)) {
      logger.info(
        {},
        `${resourceName(resource)} is served but left alone: add ${name} to --controllers to schedule it`,
      );
    }
  }

  logger.info({ server: client.server, controllers }, "starting");
  await createFleetOperator({ client, logger, controllers }).run({ signal });
  logger.info({}, "stopped");
}

export function runCommand(): Command {
  return withClusterOptions(new Command("run"))
    .description("Run the example operator on the kubeconfig's cluster")
    .option(
      "--controllers <list>",
      "any of nodes, report and placementrule, with commas (default: nodes,report)",
    )
    .addOption(
      new Option("--log-level <level>", "the least that is logged").choices(logLevels).default("info"),
    )
    .addHelpText("after", "\nExample:\n  kubeloom run --controllers nodes,report,placementrule")
    .action(run);
}
