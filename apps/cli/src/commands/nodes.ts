import { Command, Option } from "commander";
import {
  type ChangeFlags,
  changingCommand,
  type DrainFlags,
  duration,
  integerFrom,
  selectingCommand,
} from "../nodes/flags.ts";
import type { ListFlags } from "../nodes/list.ts";

function listCommand(): Command {
  return selectingCommand("list", "--os linux --not-ready")
    .description("List nodes")
    .argument("[names...]", "nodes to show (default: all that the flags select)")
    .option("--ready", "only nodes that are ready")
    .addOption(new Option("--not-ready", "only nodes that are not ready").conflicts("ready"))
    .option("--provider-id <id>", "only nodes with this provider id")
    .option("--show-labels", "add a column of labels")
    .action(async (names: string[], flags: ListFlags) =>
      (await import("../nodes/list.ts")).list(names, flags),
    );
}

function changeCommand(name: keyof typeof import("../nodes/changes.ts"), example: string): Command {
  return changingCommand(name, example).action(async (words: string[], flags: ChangeFlags) =>
    (await import("../nodes/changes.ts"))[name](words, flags),
  );
}

function editCommand(
  name: "label" | "annotate" | "taint",
  { forms, example }: { forms: string; example: string },
) {
  return changeCommand(name, example)
    .argument("[words...]", `the names of nodes, then ${forms}`)
    .option("--overwrite", "replace a value that is there");
}

function drainCommand(): Command {
  return changingCommand("drain", "-l pool=old --ignore-daemonsets --timeout 10m")
    .description("Cordon nodes, then evict the pods of each, within their disruption budgets")
    .argument("[names...]", "nodes")
    .option("--force", "also evict pods that no controller will replace")
    .option("--ignore-daemonsets", "leave DaemonSet pods, instead of failing")
    .option("--delete-emptydir-data", "also evict pods with an emptyDir volume, whose data is lost")
    .option("--disable-eviction", "delete pods instead, which ignores their disruption budgets")
    .option("--pod-selector <labels>", "only pods with these labels")
    .option(
      "--grace-period <seconds>",
      "the time pods get to stop; if negative, their own",
      integerFrom(-Infinity),
      -1,
    )
    .option(
      "--timeout <duration>",
      "give up on a node after this long, such as 5m; 0 waits for ever",
      duration,
      0,
    )
    .option(
      "--skip-wait-for-delete-timeout <seconds>",
      "if above 0, ignore pods that should have stopped this long ago",
      integerFrom(0),
      0,
    )
    .option("--chunk-size <count>", "pods per list request", integerFrom(0), 500)
    .action(async (names: string[], flags: DrainFlags) =>
      (await import("../nodes/drain.ts")).drain(names, flags),
    );
}

export function nodesCommand(): Command {
  const pairs = "KEY=VALUE to set or KEY- to remove";
  const taints = "KEY[=VALUE]:EFFECT to add, or KEY:EFFECT- or KEY- to remove";
  return new Command("nodes")
    .description("Find, label, taint, cordon and drain nodes")
    .addCommand(listCommand())
    .addCommand(
      editCommand("label", { forms: pairs, example: "--os linux team=a old-" }).description(
        "Set and remove labels",
      ),
    )
    .addCommand(
      editCommand("annotate", { forms: pairs, example: "worker-1 'note=disk replaced'" }).description(
        "Set and remove annotations",
      ),
    )
    .addCommand(
      editCommand("taint", { forms: taints, example: "-l pool=gpu gpu=true:NoSchedule" }).description(
        "Add and remove taints",
      ),
    )
    .addCommand(
      changeCommand("cordon", "worker-1 worker-2")
        .description("Keep new pods off nodes")
        .argument("[names...]", "nodes"),
    )
    .addCommand(
      changeCommand("uncordon", "-l pool=gpu")
        .description("Let nodes take pods again")
        .argument("[names...]", "nodes"),
    )
    .addCommand(drainCommand())
    .addHelpText("after", "\nExample:\n  kubeloom nodes label -l pool=gpu team=ml --dry-run=server");
}
