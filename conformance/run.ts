import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { inspect } from "node:util";
import { jsonEquals, messageOf } from "@kubeloom/api";
import { type Actual, Difference, skipped, type Suite } from "./suite.ts";
import { casesFolder } from "./upstream.ts";

interface Case {
  readonly name: string;
  readonly input: { readonly op?: string };
  readonly expected: Actual;
}

const suitesFolder = path.join(import.meta.dirname, "suites");
const show = (value: unknown) => inspect(value, { depth: null, breakLength: Infinity });

function assertMatches(actual: Actual, expected: Actual): void {
  const keys = Object.keys(expected);
  if (keys.length === 0) throw new Error("the case expects nothing");
  const wrong = keys.find((key) => !jsonEquals(actual[key], expected[key]));
  if (wrong)
    throw new Error(`${wrong}: expected ${show(expected[wrong])}, got ${show(actual[wrong] ?? actual)}`);
}

async function runCase(
  suite: Suite,
  { name, input, expected }: Case,
): Promise<"passed" | "skipped" | "differ"> {
  const { op = "default" } = input;
  if (!Object.hasOwn(suite, op)) throw new Error(`unknown op ${op}`);
  const outcome = await suite[op]?.(input as never, expected as never);
  if (outcome === skipped) return "skipped";
  if (outcome instanceof Difference) {
    assertMatches(outcome.actual, outcome.intended);
    console.error(`  differs: ${name}: ${outcome.reason}`);
    return "differ";
  }
  assertMatches(outcome ?? {}, expected);
  return "passed";
}

/** A case file is run by the suite whose name is part of its own. */
async function runFile(file: string): Promise<boolean> {
  const module = readdirSync(suitesFolder).find((name) => file.includes(path.basename(name, ".ts")));
  if (!module) throw new Error("no suite has this name");
  const { suite } = (await import(path.join(suitesFolder, module))) as { suite: Suite };
  const { cases } = JSON.parse(readFileSync(path.join(casesFolder, file), "utf8")) as { cases?: Case[] };
  if (!cases?.length) throw new Error("it has no cases");

  const counts = { passed: 0, failed: 0, skipped: 0, differ: 0 };
  for (const each of cases) {
    const result = await runCase(suite, each).catch((error: unknown) => {
      console.error(`  FAILED: ${each.name}: ${messageOf(error)}`);
      return "failed" as const;
    });
    counts[result]++;
  }
  const summary = Object.entries(counts).map(([result, count]) => `${count} ${result}`);
  console.log(`${file}: ${summary.join(", ")}`);
  return counts.failed === 0;
}

const files = existsSync(casesFolder)
  ? readdirSync(casesFolder).filter((name) => name.endsWith(".json"))
  : [];
if (files.length === 0) {
  console.error(`there are no case files in ${casesFolder}: set KUBELOOM_CASES to their folder`);
  process.exitCode = 1;
}
for (const file of files.sort()) {
  const passed = await runFile(file).catch((error: unknown) =>
    console.error(`cannot run ${file}: ${messageOf(error)}`),
  );
  if (!passed) process.exitCode = 1;
}
