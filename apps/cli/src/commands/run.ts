import { resourceName } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import { Placement, PlacementRule } from "@kubeloom/api/ocm";
import { Command, Option } from "commander";
import { type ClusterOptions, connectTo, withClusterOptions } from "../cluster-options.ts";
import { interruptSignal } from "../interrupt.ts";
import { createLogger, type LogLevel, logLevels } from "../logger.ts";
import { type OperatorFlags, operatorOptionsOf, withOperatorFlags } from "../operator-flags.ts";

interface RunFlags extends ClusterOptions, OperatorFlags {
  readonly nodeContext?: string;
  readonly leaderElect?: boolean;
  readonly leaderElectResourceName?: string;
  readonly leaderElectResourceNamespace?: string;
  readonly shard?: string;
  readonly httpAddress?: string;
  readonly logLevel: LogLevel;
}

/** The controllers that write what a hub's own controllers write, and so run only when named. */
const hubControllers = [
  { name: "placementrule", resource: PlacementRule },
  { name: "placement", resource: Placement },
] as const;

async function run(flags: RunFlags): Promise<void> {
  const { kubeconfig, nodeContext, shard, httpAddress } = flags;
  const signal = interruptSignal();
  const options = await operatorOptionsOf(flags);
  const { createFleetOperator } = await import("@kubeloom/operator");
  const logger = await createLogger(flags.logLevel);
  using client = await connectTo(flags, logger);
  using nodeClient =
    nodeContext === undefined ? undefined : await connectTo({ kubeconfig, context: nodeContext }, logger);
  const leaderElection = flags.leaderElect && {
    name: flags.leaderElectResourceName,
    namespace: flags.leaderElectResourceNamespace ?? client.namespace,
  };
  const operator = createFleetOperator({
    ...options,
    client,
    nodeClient,
    logger,
    leaderElection,
    httpAddress,
    shard: shard === undefined ? undefined : { labels: shard },
  });

  // These are the first contact with each server, so a wrong address or credential ends the command here.
  await nodeClient?.discover(Node, { signal });
  for (const { name, resource } of hubControllers) {
    if ((await client.discover(resource, { signal })) && !options.controllers.includes(name)) {
      logger.info(
        {},
        `${resourceName(resource)} is served but left alone: add ${name} to --controllers to schedule it`,
      );
    }
  }

  logger.info({ server: client.server, controllers: options.controllers }, "starting");
  await operator.run({ signal });
  logger.info({}, "stopped");
}

export function runCommand(): Command {
  const command = new Command("run").description("Run the example operator on the kubeconfig's cluster");
  return withClusterOptions(withOperatorFlags(command))
    .option("--node-context <name>", "manage the nodes of this context's cluster instead")
    .option("--leader-elect", "reconcile only while holding a Lease, so that several replicas can run")
    .option("--leader-elect-resource-name <name>", "the Lease's name (default: kubeloom)")
    .option(
      "--leader-elect-resource-namespace <name>",
      "the Lease's namespace (default: the pod's or the context's)",
    )
    .option("--shard <selector>", "reconcile only the objects with these labels, under a Lease of their own")
    .option("--http-address <[host]:port>", "serve /healthz, /readyz and /metrics here")
    .addOption(
      new Option("--log-level <level>", "the least that is logged").choices(logLevels).default("info"),
    )
    .addHelpText("after", "\nExample:\n  kubeloom run --controllers nodes,report,placementrule")
    .action(run);
}
