// Random writes and faults against two replicas: npx tsx scripts/soak/run.ts [--minutes 10] [--writes-per-second 5]
import { randomInt } from "node:crypto";
import { mkdtempSync, openSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { isApiError, jsonEquals, type KubeObject } from "@kubeloom/api";
import { connect } from "@kubeloom/client";
import { eventually, startControlPlane, startFaultProxy } from "@kubeloom/testing";
import { faultsOn } from "./faults.ts";
import { countOverlaps, Replica } from "./replicas.ts";
import { Widget } from "./shared.ts";

const { values } = parseArgs({
  options: {
    minutes: { type: "string", default: "10" },
    "writes-per-second": { type: "string", default: "5" },
  },
});
const [minutes, writesPerSecond] = [Number(values.minutes), Number(values["writes-per-second"])];
if (!(minutes > 0 && writesPerSecond > 0)) throw new RangeError("both options take a number above 0");

const logFile = path.join(mkdtempSync(path.join(tmpdir(), "kubeloom-soak-")), "replicas.log");
console.error(`The replicas log to ${logFile}`);
const log = openSync(logFile, "a");
const plane = await startControlPlane({ resources: [Widget] });
const client = await connect({ kubeconfig: plane.kubeconfig, timeoutMs: 5000 });
const survivor = new Replica(await startFaultProxy(plane.access), log);
const victim = new Replica(await startFaultProxy(plane.access), log);
const replicas = [survivor, victim];
const over = AbortSignal.timeout(Math.round(minutes * 60_000));

async function write(): Promise<number> {
  let writes = 0;
  while (!over.aborted) {
    const paced = sleep(1000 / writesPerSecond);
    const metadata = { namespace: "default", name: `widget-${randomInt(100)}` };
    const spec = { value: randomInt(1e9), text: "žluťoučký 🧵 ".repeat(randomInt(50)) };
    try {
      await (randomInt(6) === 0 ? client.delete(Widget, metadata) : client.apply(Widget, { metadata, spec }));
      writes++;
    } catch (error) {
      if (!isApiError(error)) throw error;
    }
    await paced;
  }
  return writes;
}

const samples: { heapMB: number; sockets: number }[] = [];
async function disturb(): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  let deck: ReturnType<typeof faultsOn> = [];
  while (!over.aborted) {
    await sleep(randomInt(3000, 8000));
    const { heapBytes } = await survivor.snapshot();
    samples.push({ heapMB: heapBytes / 2 ** 20, sockets: survivor.proxy.connections().open });
    // Drawn without replacement, so that every fault comes up.
    if (deck.length === 0) deck = faultsOn(plane, survivor, victim);
    for (const [name, fault] of deck.splice(randomInt(deck.length), 1)) {
      console.error(`${new Date().toISOString()} ${name}`);
      await fault();
      counts[name] = (counts[name] ?? 0) + 1;
    }
  }
  return counts;
}

const byName = (objects: readonly KubeObject[] = []) =>
  Object.fromEntries(objects.map((object) => [object.metadata.name, object]));

async function hasConverged(): Promise<boolean> {
  const fresh = await client.list(Widget, { managedFields: false });
  const snapshots = await Promise.all(replicas.map((replica) => replica.snapshot()));
  return (
    fresh.length > 0 &&
    fresh.every(
      ({ metadata, spec, status }) => !metadata.deletionTimestamp && status?.value === spec.value,
    ) &&
    snapshots.every(({ objects }) => jsonEquals(byName(objects), byName(fresh)))
  );
}

/** The medians of the second and the last quarter of the samples. The first is warm-up. */
function trend(measure: "heapMB" | "sockets"): { early: number; late: number; most: number } {
  const all = samples.map((sample) => Number(sample[measure].toFixed(1)));
  const median = (quarter: number) => {
    const part = all
      .slice((quarter * all.length) / 4, ((quarter + 1) * all.length) / 4)
      .sort((a, b) => a - b);
    return part[part.length >> 1] ?? NaN;
  };
  return { early: median(1), late: median(3), most: Math.max(...all) };
}

try {
  const [writes, faults] = await Promise.all([write(), disturb()]);
  const converged = await eventually(hasConverged, { timeoutMs: 90_000 }).catch(() => false);
  const { relists, reconnects } = await survivor.snapshot();
  await Promise.all(replicas.map((replica) => replica.stop("SIGTERM")));

  const runs = replicas.flatMap((replica) => replica.runs);
  const [heapMB, sockets] = [trend("heapMB"), trend("sockets")];
  const checks = {
    "both caches equal a fresh list, and every object is reconciled": converged,
    "no key was reconciled twice at once": runs.length > 0 && countOverlaps(runs) === 0,
    "the heap is flat (within 5%)": heapMB.late <= heapMB.early * 1.05,
    "the sockets are flat (within 1)": sockets.late <= sockets.early + 1,
    "no replica crashed, and each ended by itself on SIGTERM": replicas.every(
      ({ badExits }) => badExits === 0,
    ),
  };
  const reconciles = replicas.map((replica) => replica.runs.length);
  const result = {
    minutes,
    writes,
    reconciles,
    faults,
    survivor: { relists, reconnects, heapMB, sockets },
    checks,
  };
  console.log(JSON.stringify(result, undefined, 2));
  if (!Object.values(checks).every(Boolean)) process.exitCode = 1;
} finally {
  for (const replica of replicas) await replica.stop("SIGKILL").then(() => replica.proxy.stop());
  await plane.stop();
}
