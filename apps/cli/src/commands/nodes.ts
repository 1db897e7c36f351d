import { Command } from "commander";

export function nodesCommand(): Command {
  return new Command("nodes").description("Find, label, taint, cordon and drain nodes");
}
