import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job, Sample } from "../job.ts";

interface Versioned {
  readonly metadata?: { readonly resourceVersion?: string };
}

/** A cache of one kind, as each side offers it. */
export interface BenchCache {
  list(): readonly Versioned[];
  onUpdate(listener: () => void): void;
  byPool(pool: string): readonly Versioned[];
  /** Those with `managed=yes` and this label. */
  byLabel(key: string, value: string): readonly Versioned[];
}

export type StartCache = (kind: "nodes" | "widgets") => Promise<BenchCache>;

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function heapMB(): Promise<number> {
  // Buffers are freed some time after the collection that finds them dead.
  for (let i = 0; i < 3; i++) {
    globalThis.gc?.();
    await sleep(30);
  }
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}

export async function timed<T>(work: () => Promise<T>): Promise<[T, { cpuMs: number; wallMs: number }]> {
  const [cpu, wall] = [cpuMs(), performance.now()];
  const result = await work();
  return [result, { cpuMs: cpuMs() - cpu, wallMs: performance.now() - wall }];
}

/** CPU microseconds for each call, the collector included, over at least `durationMs`. */
export function microsecondsPerCall(call: (i: number) => unknown, durationMs: number): number {
  const [cpu, end] = [cpuMs(), performance.now() + durationMs];
  let calls = 0;
  // In growing batches, so that reading the clock costs nothing beside a fast call.
  for (let batch = 1; performance.now() < end; batch = Math.min(batch + 1, 1000)) {
    for (let i = 0; i < batch; i++) if (call(calls++) === undefined) throw new Error("a call gave no result");
  }
  return ((cpuMs() - cpu) * 1000) / calls;
}

function digest(objects: readonly Versioned[]): string {
  return `${objects.length}:${objects.reduce((sum, { metadata }) => sum + Number(metadata?.resourceVersion), 0)}`;
}

async function sync(start: () => Promise<BenchCache>): Promise<Sample> {
  const before = await heapMB();
  const [cache, cost] = await timed(start);
  return { metrics: { ...cost, heapMB: (await heapMB()) - before }, answer: digest(cache.list()) };
}

/** A job of its own, since the monitor's 200 wake-ups a second would count as CPU time of the sync. */
async function stall(start: () => Promise<BenchCache>): Promise<Sample> {
  const delays = monitorEventLoopDelay({ resolution: 5 });
  delays.enable();
  const cache = await start();
  // A stall is recorded by the first tick after it.
  await sleep(15);
  return { metrics: { stallMs: delays.max / 1e6 }, answer: digest(cache.list()) };
}

async function watch(cache: BenchCache, events: number): Promise<Sample> {
  await heapMB();
  let seen = 0;
  const [, metrics] = await timed(() => {
    console.log("ready");
    return new Promise<void>((resolve) => cache.onUpdate(() => ++seen === events && resolve()));
  });
  return { metrics, answer: digest(cache.list()) };
}

function query(cache: BenchCache, keys: number): Sample {
  const pools = Array.from({ length: keys }, (_, i) => `pool-${i}`);
  const apps = Array.from({ length: keys }, (_, i) => `app-${i}`);
  const queries = {
    indexUs: (i: number) => cache.byPool(pools[i % keys] ?? ""),
    selectorUs: (i: number) => cache.byLabel("app", apps[i % keys] ?? ""),
    broadUs: (i: number) => cache.byLabel("half", i % 2 ? "b" : "a"),
  };
  const answers = Object.values(queries).map((run) => digest(run(7)));
  const metrics = Object.entries(queries).map(
    ([name, run]) => [name, microsecondsPerCall(run, 600)] as const,
  );
  return { metrics: Object.fromEntries(metrics), answer: [...answers, digest(cache.list())].join(" ") };
}

/** The jobs that are the same for every cache. */
export async function cacheJob(
  job: Job & { work: "sync" | "stall" | "watch" | "query" },
  start: StartCache,
  keys: number,
): Promise<Sample> {
  if (job.work === "sync") return sync(() => start(job.kind));
  if (job.work === "stall") return stall(() => start(job.kind));
  const cache = await start("widgets");
  return job.work === "watch" ? watch(cache, job.events) : query(cache, keys);
}

export async function runWorker(run: (job: Job) => Promise<Sample>): Promise<void> {
  const sample = await run(JSON.parse(process.argv[2] ?? "") as Job);
  process.stdout.write(`${JSON.stringify(sample)}\n`, () => process.exit());
}
