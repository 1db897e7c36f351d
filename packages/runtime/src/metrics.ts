import {
  collectDefaultMetrics,
  Counter,
  exponentialBuckets,
  Gauge,
  Histogram,
  register,
  Registry,
} from "prom-client";
import type { CacheStatus } from "./cache.ts";
import type { Controller, RunReport } from "./controller.ts";
import type { Workings } from "./workings.ts";

export interface Metrics {
  readonly contentType: string;
  render(): Promise<string>;
}

type Sample = readonly [labels: Record<string, string>, value: number];

// The names, labels and buckets without `kubeloom_` are controller-runtime's, so that its dashboards work.
const reconcileBuckets = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5,
  1.75, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];
const queueBuckets = exponentialBuckets(1e-8, 10, 12).map((bound) => Number(bound.toPrecision(1)));

/** Metrics that are read from the operator at each scrape, and so cost nothing in between. */
function addSampled(registry: Registry, workings: Workings): void {
  const sampled = (labelNames: string[], samples: () => Sample[], name: string, help: string) => {
    const Metric = name.endsWith("_total") ? Counter : Gauge;
    const collect = () => {
      metric.reset();
      for (const [labels, value] of samples()) metric.inc(labels, value);
    };
    const metric: Pick<Counter, "reset" | "inc"> = new Metric({
      name,
      help,
      labelNames,
      collect,
      registers: [registry],
    });
  };
  const perController = (name: string, help: string, read: (controller: Controller) => number) => {
    const labelNames = name.startsWith("workqueue_") ? ["name", "controller"] : ["controller"];
    const sample = (each: Controller): Sample => [
      Object.fromEntries(labelNames.map((label) => [label, each.name])),
      read(each),
    ];
    sampled(labelNames, () => workings.controllers.map(sample), name, help);
  };
  const perCache = (name: string, help: string, read: (status: CacheStatus, size: number) => number) => {
    const samples = () =>
      workings.caches.informers.map(({ name: cache, health, store }): Sample => [
        { cache },
        read(health.status, store.size),
      ]);
    sampled(["cache"], samples, `kubeloom_cache_${name}`, help);
  };

  perController(
    "controller_runtime_max_concurrent_reconciles",
    "The controller's concurrency",
    (c) => c.concurrency,
  );
  perController("controller_runtime_active_workers", "Reconciles under way", ({ queue }) => queue.active);
  perController("workqueue_depth", "Keys waiting for a run", ({ queue }) => queue.stats.depth);
  perController(
    "workqueue_adds_total",
    "Keys added, not counting merged ones",
    ({ queue }) => queue.stats.adds,
  );
  perController(
    "workqueue_retries_total",
    "Keys put back after a failure",
    ({ queue }) => queue.stats.retries,
  );
  perController("workqueue_unfinished_work_seconds", "The summed age of the runs under way", ({ queue }) =>
    queue.stats.activeMs.reduce((sum, ms) => sum + ms / 1000, 0),
  );
  perController(
    "workqueue_longest_running_processor_seconds",
    "The age of the oldest run under way",
    ({ queue }) => queue.stats.activeMs.reduce((most, ms) => Math.max(most, ms / 1000), 0),
  );

  perCache("objects", "Objects held", (_, size) => size);
  perCache("up", "1 while synced and free of errors", ({ state, lastError }) =>
    Number(state === "synced" && !lastError),
  );
  perCache(
    "last_contact_timestamp_seconds",
    "When the server was last heard",
    ({ lastContact }) => Number(lastContact ?? 0) / 1000,
  );
  perCache("relists_total", "Complete lists after the first", ({ relists }) => relists);
  perCache("reconnects_total", "Watches accepted after the first", ({ reconnects }) => reconnects);
  perCache("errors_total", "Lists and watches that failed, broke or went silent", ({ errors }) => errors);

  const name = workings.election?.settings.name;
  const leading = (): Sample[] => (name ? [[{ name }, Number(workings.isLeader)]] : []);
  sampled(["name"], leading, "leader_election_master_status", "1 while this replica holds the Lease");
}

/** Metrics that each run adds to. */
function addObserved(registry: Registry, workings: Workings): void {
  const registers = [registry];
  const counter = (name: string, help: string, labelNames = ["controller"]) =>
    new Counter({ name, help, labelNames, registers });
  const queueTime = (name: string, help: string) =>
    new Histogram({ name, help, labelNames: ["name", "controller"], buckets: queueBuckets, registers });
  const total = counter("controller_runtime_reconcile_total", "Reconciles by result", [
    "controller",
    "result",
  ]);
  const errors = counter("controller_runtime_reconcile_errors_total", "Reconciles that threw");
  const terminal = counter(
    "controller_runtime_terminal_reconcile_errors_total",
    "Reconciles that threw a TerminalError",
  );
  const conflicts = counter("kubeloom_reconcile_conflicts_total", "Reconciles that lost a race to write");
  const waited = queueTime("workqueue_queue_duration_seconds", "How long a key waited for its run");
  const worked = queueTime("workqueue_work_duration_seconds", "How long a key was worked on");
  const time = new Histogram({
    name: "controller_runtime_reconcile_time_seconds",
    help: "How long a reconcile took",
    labelNames: ["controller"],
    buckets: reconcileBuckets,
    registers,
  });

  // A rate over a series that first appears at 1 misses that failure.
  const collect = () => {
    for (const { name: controller } of workings.controllers) {
      for (const result of ["success", "requeue_after", "error"]) total.inc({ controller, result }, 0);
      for (const each of [errors, terminal, conflicts]) each.inc({ controller }, 0);
    }
  };
  Object.assign(total, { collect });

  workings.onRun = ({ controller, outcome, waitedMs, tookMs }: RunReport) => {
    const failed = outcome !== "success" && outcome !== "requeue_after";
    total.inc({ controller, result: failed ? "error" : outcome });
    if (failed) errors.inc({ controller });
    if (outcome === "terminal") terminal.inc({ controller });
    if (outcome === "conflict") conflicts.inc({ controller });
    time.observe({ controller }, tookMs / 1000);
    waited.observe({ name: controller, controller }, waitedMs / 1000);
    worked.observe({ name: controller, controller }, tookMs / 1000);
  };
}

/** The operator's metrics, then the process's and whatever else is in prom-client's default registry. */
export function createMetrics(workings: Workings): Metrics {
  const registry = new Registry();
  addObserved(registry, workings);
  addSampled(registry, workings);
  if (!register.getSingleMetric("process_cpu_seconds_total")) collectDefaultMetrics();
  return { contentType: registry.contentType, render: () => Registry.merge([registry, register]).metrics() };
}
