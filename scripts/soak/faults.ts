import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlane, FaultProxy } from "@kubeloom/testing";
import type { Replica } from "./replicas.ts";

type Fault = () => Promise<unknown>;

const network: Record<string, (proxy: FaultProxy) => void> = {
  reset: (proxy) => proxy.reset(),
  cut: (proxy) => proxy.cut(),
  "black hole": (proxy) => proxy.blackHole({ alsoNew: true }),
  delay: (proxy) => proxy.delay(300),
  "split chunks": (proxy) => proxy.splitChunks(211),
  "watch ends": (proxy) => proxy.endWatches(),
  "ERROR 410": (proxy) => proxy.endWatches({ errorCode: 410 }),
  "ERROR 500": (proxy) => proxy.endWatches({ errorCode: 500 }),
  "status 429": (proxy) => proxy.respond({ status: 429, headers: { "retry-after": "2" } }),
  "status 500": (proxy) => proxy.respond({ status: 500 }),
  "lost replies": (proxy) => proxy.dropReplies({ when: ({ method }) => method !== "GET" }),
};

/** Every fault by name. `survivor` is never killed, so that its heap and sockets can be followed to the end. */
export function faultsOn(plane: ControlPlane, survivor: Replica, victim: Replica): [string, Fault][] {
  const forAWhile = (inject: (proxy: FaultProxy) => void) => async () => {
    const { proxy } = randomInt(2) === 0 ? survivor : victim;
    inject(proxy);
    await sleep(randomInt(500, 6000));
    proxy.heal();
  };
  const killLeader = (signal: "SIGKILL" | "SIGTERM") => async () => {
    // Cutting the survivor off hands the Lease to the one that can be killed.
    survivor.proxy.cut();
    while (!(await victim.snapshot()).leader) await sleep(500);
    survivor.proxy.heal();
    await sleep(randomInt(1000, 4000));
    await victim.restart(signal);
  };
  return [
    ...Object.entries(network).map(([name, inject]): [string, Fault] => [name, forAWhile(inject)]),
    ["leader killed", killLeader("SIGKILL")],
    ["leader stopped", killLeader("SIGTERM")],
    ["API server restart", () => plane.restartApiServer()],
    [
      "etcd restore",
      async () => {
        const restore = await plane.backUp();
        await sleep(8000);
        await restore();
      },
    ],
  ];
}
