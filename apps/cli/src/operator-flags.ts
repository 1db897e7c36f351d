import type { FleetOperatorOptions } from "@kubeloom/operator";
import { type Command, Option } from "commander";

export interface OperatorFlags {
  readonly controllers?: string;
  readonly registries?: string;
  readonly schedulerName?: string;
  readonly nameLabel?: string;
  readonly tieBreak?: "name" | "hash";
}

/** Adds the flags that say how PlacementRules and Placements are decided. */
export function withPlacementFlags(command: Command): Command {
  return command
    .option(
      "--registries <list>",
      "where PlacementRules find clusters: any of clusternet, ocm, cluster-api and cluster-profile (default: clusternet,ocm)",
    )
    .option("--scheduler-name <name>", "take only the PlacementRules with this schedulerName")
    .option("--name-label <key>", "match a PlacementRule's cluster names against this label")
    .addOption(
      new Option("--tie-break <order>", "how equal clusters are ordered (default: name)").choices([
        "name",
        "hash",
      ]),
    );
}

/** Adds the flags that say what the operator does, which `run` and `manifests` share. */
export function withOperatorFlags(command: Command): Command {
  return withPlacementFlags(
    command.option(
      "--controllers <list>",
      "any of nodes, report, placementrule and placement (default: nodes,report)",
    ),
  );
}

export function commaList(text: string): string[] {
  return text.split(",").map((word) => word.trim());
}

export async function operatorOptionsOf(flags: OperatorFlags) {
  const { controllerNames, defaultControllers } = await import("@kubeloom/operator");
  const { registriesNamed } = await import("@kubeloom/placement");
  const { controllers, registries, schedulerName, nameLabel, tieBreak } = flags;
  const controllerNamed = (word: string) => {
    const name = controllerNames.find((known) => known === word);
    if (name) return name;
    throw new Error(
      `there is no controller ${JSON.stringify(word)}: choose from ${controllerNames.join(", ")}`,
    );
  };
  return {
    controllers: controllers === undefined ? defaultControllers : commaList(controllers).map(controllerNamed),
    registries: registries === undefined ? undefined : registriesNamed(commaList(registries)),
    schedulerName,
    nameLabel,
    tieBreak,
  } satisfies Partial<FleetOperatorOptions>;
}
