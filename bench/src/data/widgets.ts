import type { Client } from "@kubeloom/api";
import { Namespace } from "@kubeloom/api/core";
import pMap from "p-map";
import { Random, range } from "./random.ts";
import { distinctKeys, Widget } from "./widget.ts";

const namespaces = 50;

export function widget(i: number, random: Random) {
  const replicas = 1 + random.below(12);
  const app = `app-${(i * 7) % distinctKeys}`;
  const condition = (type: string, reason: string, message: string) =>
    ({ type, status: "True", reason, message, lastTransitionTime: random.time() }) as const;
  return {
    metadata: {
      namespace: `team-${random.below(namespaces)}`,
      name: `${app}-${random.hex(6)}-${i}`,
      labels: { app, half: i % 2 ? "a" : "b", managed: "yes", tier: random.pick(["web", "worker", "cache"]) },
      annotations: { "example.com/revision": random.hex(12) },
    },
    spec: {
      pool: `pool-${i % distinctKeys}`,
      replicas,
      image: `images.example.com/${app}:v${random.below(5)}.${random.below(30)}`,
      ports: range(1 + random.below(2), (n) => ({
        name: n ? "metrics" : "http",
        port: 8000 + random.below(100),
      })),
      env: range(random.below(4), (n) => ({ name: `SETTING_${n}`, value: random.hex(8) })),
    },
    status: {
      phase: random.pick(["Running", "Running", "Running", "Updating"]),
      readyReplicas: replicas,
      conditions: [
        condition("Available", "MinimumAvailable", `${replicas} replicas are available`),
        condition("Progressing", "RolloutComplete", "the rollout is complete"),
      ],
    },
  };
}

/** Stores custom resources of about 1.5 kB in 50 namespaces. */
export async function storeWidgets(client: Client, count: number, seed: number): Promise<void> {
  const random = new Random(seed);
  await Promise.all(range(namespaces, (i) => client.apply(Namespace, { metadata: { name: `team-${i}` } })));
  await pMap(
    range(count, (i) => widget(i, random)),
    async (each) => (await client.create(Widget, each)).metadata.uid,
    { concurrency: 32 },
  );
}

/** Watch lines in which widgets chosen at random change their status, with versions that go on from `after`. */
export function widgetEvents(
  widgets: readonly Widget[],
  { count, after, seed }: { count: number; after: number; seed: number },
): string[] {
  const random = new Random(seed);
  return range(count, (i) => {
    const { metadata, status, ...rest } = random.pick(widgets);
    const readyReplicas = random.below(12);
    const conditions = status.conditions.map((each, n) =>
      n > 0
        ? each
        : { ...each, message: `${readyReplicas} replicas are available`, lastTransitionTime: random.time() },
    );
    const { spec, ...head } = rest;
    const object = {
      ...head,
      metadata: { ...metadata, resourceVersion: String(after + i + 1) },
      spec,
      status: { ...status, conditions, readyReplicas },
    };
    return `${JSON.stringify({ type: "MODIFIED", object })}\n`;
  });
}
