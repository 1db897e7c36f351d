import { Command, Option } from "commander";
import { withClusterOptions } from "../cluster-options.ts";
import { withPlacementFlags } from "../operator-flags.ts";
import type { PlaceFlags } from "../place/run.ts";
import { collect } from "../repeatable.ts";

const examples = `
Examples:
  kubeloom place -f fleet/ --explain            offline, with the reason for every cluster
  kubeloom place --live -f web-placement.yaml   what this change would do on the hub
  kubeloom place --without eu-1                 what would move if eu-1 were lost`;

export function placeCommand(): Command {
  const command = new Command("place")
    .description("Decide which clusters each PlacementRule and Placement gets. Nothing is written")
    .option("-f, --filename <file>", "read a file, a folder or - instead of a hub; can be repeated", collect)
    .option("--live", "lay the files over the hub's objects")
    .option("-n, --namespace <name>", "only the placements in this namespace (default: all)")
    .option("--explain", "print the verdict on every cluster")
    .option(
      "--without <cluster>",
      "show what would move if [registry/][namespace/]name were lost; can be repeated",
      collect,
    )
    .addOption(new Option("-o, --output <format>", "the format").choices(["table", "json"]).default("table"));
  return withClusterOptions(withPlacementFlags(command))
    .addHelpText("after", examples)
    .action(async (flags: PlaceFlags) => (await import("../place/run.ts")).runPlace(flags));
}
