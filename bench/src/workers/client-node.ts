import * as k8s from "@kubernetes/client-node";
import pMap from "p-map";
import { distinctKeys, Widget } from "../data/widget.ts";
import { type BenchCache, cacheJob, runWorker, timed } from "./measure.ts";

type Listed = k8s.KubernetesListObject<k8s.KubernetesObject & { spec?: { pool?: string } }>;

async function startInformer(config: k8s.KubeConfig, kind: "nodes" | "widgets"): Promise<BenchCache> {
  const { group, version, plural } = Widget;
  const core = config.makeApiClient(k8s.CoreV1Api);
  const custom = config.makeApiClient(k8s.CustomObjectsApi);
  const path = kind === "nodes" ? "/api/v1/nodes" : `/apis/${group}/${version}/${plural}`;
  const list = () =>
    (kind === "nodes"
      ? core.listNode()
      : custom.listClusterCustomObject({ group, version, plural })) as Promise<Listed>;
  const informer = k8s.makeInformer(config, path, list);
  await informer.start();
  return {
    list: () => informer.list(),
    onUpdate: (listener) => informer.on("update", listener),
    byPool: (pool) => informer.list().filter(({ spec }) => spec?.pool === pool),
    byLabel: (key, value) =>
      informer
        .list()
        .filter(({ metadata }) => metadata?.labels?.[key] === value && metadata.labels.managed === "yes"),
  };
}

await runWorker(async (job) => {
  if (job.work === "place" || job.work === "churn")
    throw new Error(`client-node cannot do the job ${job.work}`);
  const config = new k8s.KubeConfig();
  config.loadFromFile(job.kubeconfig);
  if (job.work !== "label") return cacheJob(job, (kind) => startInformer(config, kind), distinctKeys);

  const core = config.makeApiClient(k8s.CoreV1Api);
  const merge = k8s.setHeaderOptions("Content-Type", k8s.PatchStrategy.MergePatch);
  const body = { metadata: { labels: { round: job.value } } };
  const [, metrics] = await timed(async () => {
    const { items } = await core.listNode({ labelSelector: job.selector });
    await pMap(items, ({ metadata }) => core.patchNode({ name: metadata?.name ?? "", body }, merge), {
      concurrency: 32,
    });
  });
  return { metrics, answer: "" };
});
