import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, KubeObject } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import type { Placement } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { nodeIndexes } from "@kubeloom/indexers/core";
import { createNodeManager } from "@kubeloom/node-manager";
import { createHub, decidePlacement } from "@kubeloom/placement";
import { createOperator, type Operator } from "@kubeloom/runtime";
import { binding, clusterSet } from "../data/clusters.ts";
import { distinctKeys, Widget } from "../data/widget.ts";
import type { Sample } from "../job.ts";
import { type BenchCache, cacheJob, microsecondsPerCall, runWorker, timed } from "./measure.ts";

function startOperator(client: Client): Operator {
  const operator = createOperator({ name: "bench", client });
  void operator.run();
  return operator;
}

/** Each cache keeps one index, as Go's does. client-node's can keep none. */
async function startCache(client: Client, kind: "nodes" | "widgets"): Promise<BenchCache> {
  const operator = startOperator(client);
  const widgets =
    kind === "widgets" ? operator.cache(Widget, { indexes: { pool: ({ spec }) => spec.pool } }) : undefined;
  const cache = widgets ?? operator.cache(Node, { indexes: nodeIndexes });
  await cache.whenSynced({ timeoutMs: 300_000 });
  return {
    list: () => cache.list(),
    onUpdate: (listener) => cache.subscribe(({ type }) => type === "updated" && listener()),
    byPool: (pool) => widgets?.by("pool", pool) ?? [],
    byLabel: (key, value) => cache.list({ labels: `${key}=${value},managed=yes` }),
  };
}

async function churn(client: Client): Promise<Sample> {
  const operator = startOperator(client);
  const cache = operator.cache(Widget);
  await cache.whenSynced();
  const [, relist] = await timed(async () => {
    const { relists } = cache.status;
    console.log("ready");
    while (cache.status.relists === relists) await sleep(10);
  });
  let left = 10 * cache.size;
  const [, queue] = await timed(
    () =>
      new Promise<void>((resolve) => {
        operator
          .controller(cache, { concurrency: 4 })
          .reconcile(() => (--left > 0 ? { requeueAfterMs: 0 } : resolve()));
      }),
  );
  return { metrics: { relistMs: relist.cpuMs, queueMs: queue.cpuMs }, answer: String(cache.size) };
}

function place(file: string): Sample {
  const input = JSON.parse(readFileSync(file, "utf8")) as {
    placement: Placement;
    clusters: KubeObject[];
    decisions: KubeObject[];
  };
  const hub = createHub([clusterSet, binding, ...input.clusters, ...input.decisions]);
  const decide = () => decidePlacement(input.placement, hub);
  const answer = decide()
    .selected.map(({ name }) => name)
    .join();
  // The first, as the operator does; the second also writes out every cluster's verdict.
  const metrics = {
    placeUs: microsecondsPerCall(decide, 1000),
    explainUs: microsecondsPerCall(() => decide().verdicts, 1000),
  };
  return { metrics, answer };
}

await runWorker(async (job) => {
  if (job.work === "place") return place(job.file);
  const client = await connect({ kubeconfig: job.kubeconfig });
  if (job.work === "churn") return churn(client);
  if (job.work !== "label") return cacheJob(job, (kind) => startCache(client, kind), distinctKeys);

  const nodes = createNodeManager(client);
  const [, metrics] = await timed(async () =>
    nodes.addLabels(await nodes.findMetadata({ labels: job.selector }), { round: job.value }),
  );
  return { metrics, answer: "" };
});
