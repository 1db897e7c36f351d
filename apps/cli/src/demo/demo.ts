import { once } from "node:events";
import { fileURLToPath } from "node:url";
import type { Client } from "@kubeloom/api";
import { controllerNames, createFleetOperator } from "@kubeloom/operator";
import type { Operator } from "@kubeloom/runtime";
import { startControlPlane } from "@kubeloom/testing";
import { connectTo } from "../cluster-options.ts";
import { interruptSignal } from "../interrupt.ts";
import { createLogger } from "../logger.ts";
import { note, print, printable } from "../output.ts";
import { changes } from "./changes.ts";
import { customKinds, readFleet, storeFleet } from "./fleet.ts";
import { decisionTables } from "./tables.ts";

// This module runs from dist/.
const sampleFleet = fileURLToPath(new URL("../fleet", import.meta.url));

/** Prints the operator's decisions, then makes each change and prints the tables that it alters. */
async function show(operator: Operator, client: Client, signal: AbortSignal): Promise<void> {
  let shown: string[] = [];
  async function step(title: string) {
    await operator.settled({ signal });
    const tables = await decisionTables(client, { signal });
    const altered = tables.filter((text) => !shown.includes(text));
    print(`== ${printable(title)}\n\n${altered.join("\n\n") || "No decision changes."}\n`);
    shown = tables;
  }

  await step("What the operator decided");
  for (const change of changes) {
    const title = await change(client, { signal });
    if (title) await step(title);
  }
}

export async function runDemo({ keep = false, fleet: source = sampleFleet }): Promise<void> {
  const signal = interruptSignal();
  const fleet = await readFleet(source);

  note("Starting etcd and kube-apiserver");
  await using plane = await startControlPlane({ resources: customKinds, signal, onProgress: note });
  const logger = await createLogger("warn");
  using client = await connectTo(plane, logger);
  note(`Loading ${fleet.length} objects from ${source}`);
  await storeFleet(client, fleet, signal);

  const stop = new AbortController();
  const operator = createFleetOperator({ client, logger, controllers: controllerNames });
  const running = operator.run({ signal: stop.signal });
  try {
    await show(operator, client, signal);
    if (!keep) return;
    print("The control plane and the operator stay up until Ctrl-C. In another terminal:\n");
    print(`  export KUBECONFIG='${plane.kubeconfig.replaceAll("'", "'\\''")}'`);
    print("  kubectl get nodepolicies,fleetreports,placementrules -A");
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    stop.abort();
    await running;
  }
}
