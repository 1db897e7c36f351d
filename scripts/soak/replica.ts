import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@kubeloom/client";
import { createOperator } from "@kubeloom/runtime";
import { type Message, now, Widget } from "./shared.ts";

const tell = (message: Message) => process.connected && process.send?.(message);

const client = await connect({ kubeconfig: process.argv[2], silenceTimeoutMs: 6000 });
const operator = createOperator({
  name: "soak",
  client,
  leaderElection: { leaseDurationMs: 6000, renewDeadlineMs: 4000, retryPeriodMs: 800 },
});
const widgets = operator.cache(Widget);

operator
  .controller(widgets, { concurrency: 4 })
  .finalize("soak.kubeloom.dev/hold", () => {})
  .reconcile(async ({ metadata, spec, status }, context) => {
    tell({ type: "started", key: metadata.name, at: now() });
    try {
      await sleep(Math.random() * 200, undefined, { signal: context.signal });
      if (status?.value === spec.value) return;
      const body = { metadata: { resourceVersion: metadata.resourceVersion }, status: { value: spec.value } };
      await context.client.status.patch(Widget, metadata, { type: "merge", body });
    } finally {
      tell({ type: "ended", key: metadata.name, at: now() });
    }
  });

process.on("message", () => {
  globalThis.gc?.();
  const { hasSynced, relists, reconnects } = widgets.status;
  const objects = hasSynced ? widgets.list() : undefined;
  const heapBytes = process.memoryUsage().heapUsed;
  tell({
    type: "snapshot",
    snapshot: { leader: operator.isLeader, heapBytes, relists, reconnects, objects },
  });
});
process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
process.channel?.unref();
await operator.run();
