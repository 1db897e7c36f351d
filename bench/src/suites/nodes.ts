import { metadataOnly } from "@kubeloom/api";
import { Namespace, Node, Pod } from "@kubeloom/api/core";
import { eventually, startFaultProxy, startKubelet } from "@kubeloom/testing";
import pMap from "p-map";
import {
  cacheWorkers,
  compare,
  kubeloom,
  type Row,
  rows,
  runCommand,
  runJob,
  type Settings,
} from "../compare.ts";
import { range } from "../data/random.ts";
import type { Fixture } from "../fixture.ts";

/** kubectl takes up to a minute for each sample here, and the samples vary little. */
const mostRounds = 3;

async function distantServer({ plane }: Fixture) {
  const proxy = await startFaultProxy(plane.access, { passthrough: true });
  proxy.delay(20);
  return proxy;
}

export async function label(fixture: Fixture, settings: Settings): Promise<Row[]> {
  await fixture.withNodes();
  await using proxy = await distantServer(fixture);
  const { kubeconfig } = proxy;
  const rounds = Math.min(settings.rounds, mostRounds);
  const selector = "example.com/batch=0";
  let samples = 0;

  /** Each sample sets a new value, and its answer is how many nodes the server then has with it. */
  async function sample(run: (value: string) => Promise<Record<string, number>>) {
    const value = String(++samples);
    const metrics = await run(value);
    const labelled = await fixture.client.list(metadataOnly(Node), { labels: `round=${value}` });
    return { metrics, answer: `${labelled.length} nodes` };
  }

  const cache = `--cache-dir=${proxy.folder}/kubectl`;
  const commands = {
    ours: [...kubeloom, "nodes", "label"],
    kubectl: [fixture.kubectl(), cache, "label", "nodes"],
  };
  const wall = await compare("the label command", { sides: commands, rounds }, (command) =>
    sample(async (value) => ({
      wallMs: await runCommand([
        ...command,
        "--kubeconfig",
        kubeconfig,
        "-l",
        selector,
        "--overwrite",
        `round=${value}`,
      ]),
    })),
  );
  const sides = cacheWorkers({ ...settings, goPeer: undefined });
  const cpu = await compare("the label call", { sides, rounds }, (worker) =>
    sample(async (value) => (await runJob(worker, { work: "label", kubeconfig, selector, value })).metrics),
  );
  return [
    ...rows(wall, [["label-wall", "kubectl", "wallMs", 10]]),
    ...rows(cpu, [["label-cpu", "client-node", "cpuMs", 8]]),
  ];
}

export async function drain(fixture: Fixture, settings: Settings): Promise<Row[]> {
  const { client } = fixture;
  const namespace = "drain";
  const nodes = range(20, (i) => `drained-${i}`);
  const owner = { apiVersion: "apps/v1", kind: "ReplicaSet", name: "web", uid: "web", controller: true };
  await client.create(Namespace, { metadata: { name: namespace } });
  await using _kubelet = startKubelet(client, { namespace });
  await using proxy = await distantServer(fixture);

  async function fill() {
    for (const name of nodes) {
      await client.delete(Node, { name });
      await client.create(Node, { metadata: { name, labels: { drained: "yes" } } });
    }
    const create = (nodeName: string) =>
      client.create(Pod, {
        metadata: { namespace, generateName: "web-", ownerReferences: [owner] },
        spec: { nodeName, containers: [{ name: "web", image: "web" }] },
      });
    await pMap(
      nodes.flatMap((node) => range(30, () => node)),
      create,
      { concurrency: 32 },
    );
    await eventually(
      async () => (await client.list(Pod, { namespace, fields: { "status.phase": "Pending" } })).length === 0,
    );
  }

  const cache = `--cache-dir=${proxy.folder}/kubectl`;
  const sides = { ours: [...kubeloom, "nodes", "drain"], kubectl: [fixture.kubectl(), cache, "drain"] };
  const medians = await compare(
    "the drain command",
    { sides, rounds: Math.min(settings.rounds, mostRounds) },
    async (command) => {
      await fill();
      const wallMs = await runCommand([
        ...command,
        "--kubeconfig",
        proxy.kubeconfig,
        "-l",
        "drained=yes",
        "--ignore-daemonsets",
      ]);
      const cordoned = await client.list(Node, { fields: { "spec.unschedulable": "true" } });
      return {
        metrics: { wallMs },
        answer: `${cordoned.length} cordoned, ${(await client.list(Pod, { namespace })).length} pods left`,
      };
    },
  );
  return rows(medians, [["drain-wall", "kubectl", "wallMs", 3]]);
}
