import { type ChildProcess, fork } from "node:child_process";
import { on, once } from "node:events";
import type { FaultProxy } from "@kubeloom/testing";
import { type Message, now, type Snapshot } from "./shared.ts";

export interface Run {
  readonly key: string;
  readonly from: number;
  to: number;
}

/** One replica's process, behind a proxy of its own, with a record of its runs. */
export class Replica {
  readonly proxy: FaultProxy;
  readonly runs: Run[] = [];
  /** Ends that nobody asked for, and stops that did not end with code 0. */
  badExits = 0;
  readonly #log: number;
  #child: ChildProcess;

  constructor(proxy: FaultProxy, logDescriptor: number) {
    this.proxy = proxy;
    this.#log = logDescriptor;
    this.#child = this.#start();
  }

  async snapshot(): Promise<Snapshot> {
    const messages = on(this.#child, "message", { signal: AbortSignal.timeout(60_000) });
    this.#child.send("snapshot");
    for await (const [message] of messages as AsyncIterable<[Message]>) {
      if (message.type === "snapshot") return message.snapshot;
    }
    throw new Error("the replica did not answer");
  }

  async stop(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    const exited = once(this.#child, "exit", { signal: AbortSignal.timeout(60_000) });
    if (this.#child.kill(signal)) await exited;
  }

  async restart(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    await this.stop(signal);
    this.#child = this.#start();
  }

  #start(): ChildProcess {
    const child = fork(new URL("replica.ts", import.meta.url), [this.proxy.kubeconfig], {
      execArgv: [...process.execArgv, "--expose-gc"],
      stdio: ["ignore", this.#log, this.#log, "ipc"],
    });
    const open = new Map<string, Run[]>();
    child.on("message", (message: Message) => {
      if (message.type === "snapshot") return;
      const { key, at } = message;
      if (message.type === "started") {
        const run = { key, from: at, to: Infinity };
        this.runs.push(run);
        open.set(key, [...(open.get(key) ?? []), run]);
      } else Object.assign(open.get(key)?.shift() ?? {}, { to: at });
    });
    child.on("exit", (code, signal) => {
      for (const run of [...open.values()].flat()) run.to = now();
      if (!child.killed || (signal !== "SIGKILL" && code !== 0)) this.badExits++;
    });
    return child;
  }
}

/** How many runs began while another on the same key was under way, in any replica. */
export function countOverlaps(runs: readonly Run[]): number {
  const busyUntil = new Map<string, number>();
  let overlaps = 0;
  for (const { key, from, to } of runs.toSorted((a, b) => a.from - b.from)) {
    const until = busyUntil.get(key) ?? 0;
    if (from < until) overlaps++;
    busyUntil.set(key, Math.max(until, to));
  }
  return overlaps;
}
