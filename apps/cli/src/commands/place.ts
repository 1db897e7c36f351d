import { Command } from "commander";

export function placeCommand(): Command {
  return new Command("place").description("Decide which clusters get each workload");
}
