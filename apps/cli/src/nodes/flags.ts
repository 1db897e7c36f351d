import { Command, InvalidArgumentError, Option } from "commander";
import { type ClusterOptions, withClusterOptions } from "../cluster-options.ts";

export interface SelectionFlags extends ClusterOptions {
  readonly selector?: string;
  readonly fieldSelector?: string;
  readonly os?: string;
  readonly arch?: string;
  readonly all?: boolean;
  readonly output?: "json" | "name";
}

export interface ChangeFlags extends SelectionFlags {
  readonly dryRun: "none" | "client" | "server";
  readonly concurrency?: number;
  readonly overwrite?: boolean;
}

export interface DrainFlags extends ChangeFlags {
  readonly force?: boolean;
  readonly ignoreDaemonsets?: boolean;
  readonly deleteEmptydirData?: boolean;
  readonly disableEviction?: boolean;
  readonly gracePeriod: number;
  /** In milliseconds. */
  readonly timeout: number;
  readonly podSelector?: string;
  readonly skipWaitForDeleteTimeout: number;
  readonly chunkSize: number;
}

export function integerFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^-?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number${Number.isFinite(least) ? ` from ${least}` : ""}.`);
  };
}

const unitsMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** A duration as kubectl takes it, such as `90s` or `1h30m`, in milliseconds. */
export function duration(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)];
  if (text !== "0" && (text === "" || parts.map(([part]) => part).join("") !== text)) {
    throw new InvalidArgumentError("Give a duration with its unit, such as 90s or 1h30m.");
  }
  return Math.ceil(
    parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (unitsMs[unit] ?? 0), 0),
  );
}

const dryRunModes = ["none", "client", "server"];

/** Turns the spellings that kubectl takes, and commander does not, into those that it does. */
function respell(words: readonly string[], command: Command): string[] {
  let result: string[] = [];
  for (const [i, word] of words.entries()) {
    const [, flag = "", value = ""] = /^(-[\w-]+)=(.*)$/s.exec(word) ?? [];
    const option = command.options.find(({ short, long }) => flag === short || flag === long);
    if (word === "--dry-run" && !dryRunModes.includes(words[i + 1] ?? "")) result.push(word, "client");
    else if (option && !option.isBoolean()) result.push(flag, value);
    else if (option && value === "false") result = result.filter((earlier) => earlier !== flag);
    else result.push(option && value === "true" ? flag : word);
  }
  return result;
}

/** A subcommand with the flags that select nodes. */
export function selectingCommand(name: string, example: string): Command {
  const command = withClusterOptions(new Command(name))
    .option("-l, --selector <labels>", "select nodes by label, such as pool=gpu,zone in (a,b)")
    .option("--field-selector <fields>", "select nodes by field, such as spec.unschedulable=true")
    .option("--os <os>", "select nodes by their kubernetes.io/os label")
    .option("--arch <arch>", "select nodes by their kubernetes.io/arch label")
    .addOption(new Option("--all", "select every node").conflicts(["selector", "fieldSelector"]))
    .addOption(new Option("-o, --output <format>", "print for a program to read").choices(["json", "name"]))
    .addHelpText("after", `\nExample:\n  kubeloom nodes ${name} ${example}`);
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (words) => parseOptions(respell(words, command));
  return command;
}

/** A subcommand that changes the nodes it selects. */
export function changingCommand(name: string, example: string): Command {
  return selectingCommand(name, example)
    .addOption(
      new Option(
        "--dry-run <mode>",
        "client: send no change; server: have the server check it, but store none",
      )
        .choices(dryRunModes)
        .default("none"),
    )
    .option("--concurrency <count>", `nodes at once (default: ${name === "drain" ? 1 : 32})`, integerFrom(1));
}
