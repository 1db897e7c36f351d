import { Command } from "commander";
import packageJson from "../package.json" with { type: "json" };
import { demoCommand } from "./commands/demo.ts";
import { inventoryCommand } from "./commands/inventory.ts";
import { manifestsCommand } from "./commands/manifests.ts";
import { nodesCommand } from "./commands/nodes.ts";
import { placeCommand } from "./commands/place.ts";
import { runCommand } from "./commands/run.ts";
import { typesCommand } from "./commands/types.ts";
import { printable } from "./output.ts";

/** commander would put a suggestion on a line of its own. */
function withOneLineErrors(command: Command): Command {
  command.commands.forEach(withOneLineErrors);
  return command.configureOutput({
    outputError: (text, write) => write(`${printable(text.trim().replaceAll("\n", " "))}\n`),
  });
}

/** Each command imports what it needs when it runs, so that none pays for another's dependencies. */
export function createProgram(): Command {
  const program = new Command("kubeloom")
    .description("Tools and an example operator for Kubernetes fleets")
    .version(packageJson.version)
    .addHelpText("after", "\nExample:\n  kubeloom demo")
    .addCommand(demoCommand())
    .addCommand(runCommand())
    .addCommand(placeCommand())
    .addCommand(nodesCommand())
    .addCommand(inventoryCommand())
    .addCommand(manifestsCommand())
    .addCommand(typesCommand());
  return withOneLineErrors(program);
}
