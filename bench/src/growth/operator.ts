import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type Client, metadataOnly } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import {
  ManagedCluster,
  ManagedClusterSet,
  ManagedClusterSetBinding,
  Placement,
  PlacementDecision,
} from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { FleetReport, NodePolicy } from "@kubeloom/operator";
import { hubResources } from "@kubeloom/placement";
import { createOperator } from "@kubeloom/runtime";
import { eventually, startControlPlane } from "@kubeloom/testing";
import pMap from "p-map";
import { kubeloom, median, type Settings } from "../compare.ts";
import { binding, clusterSet, managedClusters, placement } from "../data/clusters.ts";
import { storeNodes } from "../data/nodes.ts";
import { range } from "../data/random.ts";
import type { Figures } from "./offline.ts";

async function storeHub(client: Client, count: number, seed: number): Promise<void> {
  const many = { concurrency: 32 };
  await client.create(ManagedClusterSet, clusterSet);
  await client.create(ManagedClusterSetBinding, binding);
  await client.create(NodePolicy, {
    metadata: { name: "linux" },
    spec: { os: "linux", labels: { managed: "yes" } },
  });
  await client.create(FleetReport, { metadata: { name: "fleet" } });
  await storeNodes(client, count, seed);
  await pMap(
    managedClusters(count, seed),
    async ({ status, ...cluster }) =>
      client.status.update(ManagedCluster, { ...(await client.create(ManagedCluster, cluster)), status }),
    many,
  );
  const inRegion = (i: number) => ({
    labelSelector: { matchLabels: { env: "prod", region: `region-${i % 12}` } },
  });
  await pMap(
    range(count / 5, (i) => placement(`app-${i}`, inRegion(i))),
    (each) => client.create(Placement, each),
    many,
  );
}

/** `kubeloom run` on a hub with `count` clusters, as many nodes, and a fifth as many placements. */
export async function operatorAtScale(count: number, { seed, rounds }: Settings): Promise<Figures> {
  await using plane = await startControlPlane({
    resources: [...hubResources, Placement, NodePolicy, FleetReport],
  });
  using client = await connect({ kubeconfig: plane.kubeconfig });
  await storeHub(client, count, seed);

  const observer = createOperator({ name: "observer", client });
  const placements = observer.cache(Placement, {
    indexes: { selected: ({ status }) => String(status?.numberOfSelectedClusters) },
  });
  const decisions = observer.cache(PlacementDecision, {
    indexes: { cluster: ({ status }) => status?.decisions?.map(({ clusterName }) => clusterName) },
  });
  const labelled = observer.cache(metadataOnly(Node), { labels: "managed=yes" });
  const stop = new AbortController();
  const observing = observer.run({ signal: stop.signal });
  await observer.settled();

  const start = performance.now();
  const flags = [
    "--kubeconfig",
    plane.kubeconfig,
    "--controllers=nodes,report,placement",
    "--log-level=warn",
  ];
  const child = spawn(process.execPath, [...kubeloom.slice(1), "run", ...flags], { stdio: "inherit" });
  try {
    const converged = () => labelled.size === count && placements.by("selected", "10").length === count / 5;
    await eventually(converged, { timeoutMs: 600_000 });
    const convergeSeconds = (performance.now() - start) / 1000;
    await observer.settled();

    const delays = [];
    for (const name of [...decisions.countBy("cluster").keys()].slice(0, 2 * rounds + 1)) {
      const changed = performance.now();
      await client.patch(
        ManagedCluster,
        { name },
        { type: "merge", body: { metadata: { labels: { env: "dev" } } } },
      );
      await eventually(() => decisions.by("cluster", name).length === 0, { intervalMs: 1 });
      delays.push(performance.now() - changed);
      await observer.settled();
    }
    const residentKB = Number(execFileSync("ps", ["-o", "rss=", "-p", String(child.pid)]).toString());
    return {
      "The operator: from its start to all decisions and labels (s)": convergeSeconds,
      "The operator: resident memory (MB)": residentKB / 1000,
      "The operator: from one cluster's change to its decisions (ms)": median(delays),
    };
  } finally {
    stop.abort();
    await Promise.all([observing, child.kill() && once(child, "exit")]);
  }
}
