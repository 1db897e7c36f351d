import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Job, Sample } from "./job.ts";

export interface Settings {
  readonly seed: number;
  readonly rounds: number;
  /** A program that takes the workers' jobs for controller-runtime and OCM: see docs/performance.md. */
  readonly goPeer: string | undefined;
}

/** One ratio: the peer's cost over ours. */
export interface Row {
  readonly id: string;
  readonly peer: string;
  readonly unit: string;
  readonly theirs: number;
  readonly ours: number;
  readonly target: number;
}

type Metrics = Sample["metrics"];

/** The median of each metric, for each side. */
export type Medians = Readonly<Record<string, Metrics>>;

// These modules run from dist/.
const built = (file: string) => fileURLToPath(new URL(file, import.meta.url));
const worker = (name: string) => [process.execPath, "--expose-gc", built(`workers/${name}.js`)];
export const kubeloom = [process.execPath, built("../../apps/cli/dist/bin.js")];
export const ourWorker = worker("ours");

/** The commands that take cache jobs, by side. */
export function cacheWorkers({ goPeer }: Settings): Record<string, string[]> {
  return {
    ours: ourWorker,
    "client-node": worker("client-node"),
    ...(goPeer && { "controller-runtime": [goPeer] }),
  };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

/** Runs a command in a fresh process, and gives its wall time. */
export async function runCommand(
  [program = "", ...args]: readonly string[],
  onLine: (line: string) => void = () => {},
): Promise<number> {
  const start = performance.now();
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], timeout: 600_000 });
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (errors = (errors + text).slice(-4000)));
  createInterface(child.stdout).on("line", onLine);
  await once(child, "close");
  if (child.exitCode !== 0) throw new Error(`${[program, ...args].join(" ")} failed:\n${errors}`);
  return performance.now() - start;
}

export async function runJob(command: readonly string[], job: Job, onReady?: () => void): Promise<Sample> {
  let last = "";
  await runCommand([...command, JSON.stringify(job)], (line) =>
    line === "ready" ? onReady?.() : (last = line),
  );
  return JSON.parse(last) as Sample;
}

/** Takes samples of each side in turn, in alternating order, and checks that all give the same answer. */
export async function compare<Side>(
  title: string,
  { sides, rounds }: { sides: Readonly<Record<string, Side>>; rounds: number },
  take: (side: Side) => Promise<Sample>,
): Promise<Medians> {
  console.error(`Measuring ${title}`);
  const runs = Object.entries(sides).map(([name, side]) => ({ name, side, samples: [] as Metrics[] }));
  let agreed: string | undefined;
  for (let round = 0; round < rounds; round++) {
    for (const { name, side, samples } of round % 2 ? runs.toReversed() : runs) {
      const { metrics, answer } = await take(side);
      if (answer !== (agreed ??= answer))
        throw new Error(`${title}: ${name} answered ${answer}, and another side ${agreed}`);
      samples.push(metrics);
    }
  }
  const medians = runs.map(({ name, samples }) => {
    const metrics = Object.keys(samples[0] ?? {}).map(
      (key) => [key, median(samples.map((each) => each[key] ?? NaN))] as const,
    );
    console.error(`  ${name}: ${metrics.map(([key, value]) => `${key} ${figure(value)}`).join(", ")}`);
    return [name, Object.fromEntries(metrics)] as const;
  });
  return Object.fromEntries(medians);
}

/** Three significant digits. */
export function figure(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

const units: Readonly<Record<string, string>> = {
  cpuMs: "ms CPU",
  wallMs: "ms",
  stallMs: "ms",
  heapMB: "MB",
};

/** The rows for those of these `[id, peer, metric, target]` whose peer took part. */
export function rows(medians: Medians, specs: readonly (readonly [string, string, string, number])[]): Row[] {
  return specs.flatMap(([id, peer, metric, target]) => {
    const [theirs, ours] = [medians[peer]?.[metric], medians.ours?.[metric]];
    return theirs === undefined || ours === undefined
      ? []
      : [{ id, peer, unit: units[metric] ?? "µs CPU", theirs, ours, target }];
  });
}
