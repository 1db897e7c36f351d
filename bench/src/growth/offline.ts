import { writeFile } from "node:fs/promises";
import path from "node:path";
import type { Placement } from "@kubeloom/api/ocm";
import {
  defineProvider,
  inventoryProblems,
  managementGroups,
  planUpgrades,
  type ReleaseSource,
} from "@kubeloom/inventory";
import { createHub, decidePlacement } from "@kubeloom/placement";
import { divideReplicas } from "@kubeloom/placement/replicas";
import { dump } from "js-yaml";
import { kubeloom, median, runCommand, type Settings } from "../compare.ts";
import { binding, clusterSet, managedClusters, placement } from "../data/clusters.ts";
import { Random, range } from "../data/random.ts";

/** Figures by the name of what was measured. */
export type Figures = Record<string, number>;

function providersOf(count: number) {
  const at = (team: number) => ({
    namespace: `team-${team}`,
    watchedNamespace: `team-${team}`,
    version: "v1.11.0",
  });
  return range(count / 10, (team) => [
    defineProvider({ type: "CoreProvider", providerName: "cluster-api", ...at(team) }),
    ...range(9, (i) =>
      defineProvider({ type: "AddonProvider", providerName: `addon-${(team + i) % 50}`, ...at(team) }),
    ),
  ]).flat();
}

const source: ReleaseSource = (location) => ({
  location,
  versions: () => Promise.resolve(range(50, (i) => `v1.${11 + Math.floor(i / 10)}.${i % 10}`)),
  metadata() {
    const releaseSeries = range(5, (i) => ({ major: 1, minor: 11 + i, contract: "v1beta2" }));
    return Promise.resolve(
      JSON.stringify({ apiVersion: "clusterctl.cluster.x-k8s.io/v1alpha3", releaseSeries }),
    );
  },
});

/** What needs no server, over `count` clusters or providers. */
export async function offline(count: number, folder: string, { seed, rounds }: Settings): Promise<Figures> {
  const clusters = managedClusters(count, seed);
  const hub = createHub([clusterSet, binding, ...clusters]);
  const plain = placement("web");
  const expression =
    'managedCluster.metadata.labels.env == "prod" && quantity(managedCluster.status.allocatable.cpu).isGreaterThan(quantity("64"))';
  const cel = () => placement("cel", { celSelector: { celExpressions: [expression] } });
  const spreadConstraints = ["region", "team"].map((topologyKey) => ({
    topologyKey,
    topologyKeyType: "Label",
    maxSkew: 1,
  }));
  const spread: Placement = {
    ...plain,
    spec: { ...plain.spec, numberOfClusters: count / 4, spreadPolicy: { spreadConstraints } },
  };
  const random = new Random(seed);
  const room = clusters.map(({ metadata }) => ({ name: metadata.name, free: random.below(1e6) }));
  const providers = providersOf(count);

  async function fileOf(name: string, objects: readonly object[]) {
    await writeFile(path.join(folder, name), objects.map((object) => dump(object)).join("---\n"));
    return path.join(folder, name);
  }
  const fleetFile = await fileOf("fleet.yaml", [clusterSet, binding, plain, ...clusters]);
  const providerFile = await fileOf("providers.yaml", providers);

  const work: Record<string, () => unknown> = {
    "`kubeloom place -f`, YAML in and JSON out": () =>
      runCommand([...kubeloom, "place", "-f", fleetFile, "-o", "json"]),
    "`kubeloom inventory groups -f`": () =>
      runCommand([...kubeloom, "inventory", "groups", "-f", providerFile]),
    "A placement by CEL": () => decidePlacement(cel(), hub).verdicts,
    "A quarter of the clusters, spread over two labels": () => decidePlacement(spread, hub).verdicts,
    "Dividing 100 million replicas": () => divideReplicas(room, { strategy: "DynamicWeight", replicas: 1e8 }),
    "Management groups and checks": () => [
      managementGroups(providers),
      inventoryProblems(providers, { model: "groups" }),
    ],
    "Upgrade plans": () => planUpgrades(providers, { source, model: "groups" }),
  };
  const figures: Figures = {};
  for (const [name, run] of Object.entries(work)) {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      await run();
      times.push(performance.now() - start);
    }
    figures[`${name} (ms)`] = median(times);
  }
  return figures;
}
