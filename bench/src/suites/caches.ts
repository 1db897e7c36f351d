import { cacheWorkers, compare, type Row, rows, runJob, type Settings } from "../compare.ts";
import { Widget } from "../data/widget.ts";
import { widgetEvents } from "../data/widgets.ts";
import type { Fixture } from "../fixture.ts";
import { startReplayServer } from "../replay-server.ts";

const go = "controller-runtime";

function syncOf(
  job: { work: "sync" | "stall"; kind: "nodes" | "widgets" },
  { plane: { kubeconfig } }: Fixture,
  settings: Settings,
) {
  const options = { sides: cacheWorkers(settings), rounds: settings.rounds };
  const title = `the ${job.work === "stall" ? "longest stall in the " : ""}first sync of ${job.kind}`;
  return compare(title, options, (worker) => runJob(worker, { ...job, kubeconfig }));
}

export async function syncNodes(fixture: Fixture, settings: Settings): Promise<Row[]> {
  await fixture.withNodes();
  // These samples are short, and so vary the most.
  const syncs = await syncOf({ work: "sync", kind: "nodes" }, fixture, {
    ...settings,
    rounds: 3 * settings.rounds,
  });
  const stalls = await syncOf({ work: "stall", kind: "nodes" }, fixture, { ...settings, goPeer: undefined });
  return [
    ...rows(syncs, [
      ["sync-nodes-cpu", "client-node", "cpuMs", 2],
      ["heap-nodes", "client-node", "heapMB", 2],
      ["go-sync-nodes-cpu", go, "cpuMs", 1],
    ]),
    ...rows(stalls, [["sync-stall", "client-node", "stallMs", 5]]),
  ];
}

export async function syncCustom(fixture: Fixture, settings: Settings): Promise<Row[]> {
  await fixture.withWidgets();
  return rows(await syncOf({ work: "sync", kind: "widgets" }, fixture, settings), [
    ["sync-crs-cpu", "client-node", "cpuMs", 1.5],
    ["heap-crs", "client-node", "heapMB", 2],
    ["go-sync-crs-cpu", go, "cpuMs", 2],
    ["go-heap-crs", go, "heapMB", 2],
  ]);
}

export async function watchAndQuery(fixture: Fixture, settings: Settings): Promise<Row[]> {
  await fixture.withWidgets();
  const items = await fixture.client.list(Widget);
  const after = items.reduce((newest, { metadata }) => Math.max(newest, Number(metadata.resourceVersion)), 0);
  using replay = await startReplayServer(fixture.plane.access, { items, resourceVersion: String(after) });
  const { kubeconfig } = replay;
  const options = { sides: cacheWorkers(settings), rounds: settings.rounds };

  function watch(title: string, count: number, perSecond?: number) {
    const lines = widgetEvents(items, { count, after, seed: settings.seed });
    return compare(title, options, (worker) =>
      runJob(worker, { work: "watch", kubeconfig, events: count }, () => void replay.play(lines, perSecond)),
    );
  }
  const paced = await watch("5 s of 1,000 events a second", 5000, 1000);
  const burst = await watch("a burst of 60,000 events", 60_000);
  const queries = await compare("queries", options, (worker) =>
    runJob(worker, { work: "query", kubeconfig }),
  );
  return [
    ...rows(paced, [["watch-paced-cpu", "client-node", "cpuMs", 2]]),
    ...rows(burst, [
      ["watch-burst-cpu", "client-node", "cpuMs", 1.3],
      ["go-watch-burst-cpu", go, "cpuMs", 5],
    ]),
    ...rows(queries, [
      ["query-index", "client-node", "indexUs", 1000],
      ["query-selector", "client-node", "selectorUs", 500],
      ["query-broad", "client-node", "broadUs", 10],
      ["go-query-index", go, "indexUs", 10],
      ["go-query-selector", go, "selectorUs", 10],
    ]),
  ];
}
