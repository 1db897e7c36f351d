import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { type ControlPlaneAccess, withKubeconfig } from "../access.ts";
import { type CannedReply, Gateway, type ProxiedRequest, type RequestFilter } from "./gateway.ts";
import { Wire } from "./wire.ts";

export interface FaultProxyOptions {
  /**
   * Passes TLS through untouched, which is cheaper and lets client certificates work.
   * Only the faults of the network, from `reset` to `delay`, can then be used.
   */
  readonly passthrough?: boolean;
}

/** Stands between a client and the API server. Connect with its `kubeconfig`. Faults last until `heal`. */
export interface FaultProxy extends ControlPlaneAccess, AsyncDisposable {
  /** Every request so far, oldest first. A passthrough proxy sees none. */
  readonly requests: readonly ProxiedRequest[];
  connections(): { readonly open: number; readonly total: number };
  /** Resets the open connections, once. */
  reset(): void;
  /** Resets the open connections, and each new one. */
  cut(): void;
  /** The open connections stay open and never carry another byte. New ones work, unless `alsoNew`. */
  blackHole(options?: { readonly alsoNew?: boolean }): void;
  /** Adds to the round trip: half each way, and once more for a new connection. */
  delay(roundTripMs: number): void;
  /** Answers requests in the server's place. */
  respond(reply: CannedReply & RequestFilter): void;
  /** Lets requests reach the server, then breaks them off unanswered. */
  dropReplies(filter?: RequestFilter): void;
  /** Sends replies in pieces of this many bytes. */
  splitChunks(bytes: number): void;
  /** Holds each watch event back, while other requests go through at once. */
  delayWatchEvents(delayMs: number): void;
  /** Ends the open watches cleanly, once, after an `ERROR` event if a code is given. */
  endWatches(options?: { readonly errorCode?: number }): void;
  heal(): void;
  stop(): Promise<void>;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

/** Starts a proxy on a free loopback port. Its kubeconfig has the identity of `access`. */
export async function startFaultProxy(
  access: ControlPlaneAccess,
  options: FaultProxyOptions = {},
): Promise<FaultProxy> {
  const gateway = options.passthrough ? undefined : new Gateway(access);
  const wire = new Wire(gateway ? await listen(gateway.server) : Number(new URL(access.server).port));
  const server = `https://127.0.0.1:${await listen(wire.server)}`;
  const http = () => {
    if (gateway) return gateway;
    throw new Error("a passthrough proxy cannot see requests, so it has only the faults of the network");
  };

  async function stop(): Promise<void> {
    const closed = new Promise((resolve) => wire.server.close(resolve));
    gateway?.server.close();
    wire.reset();
    await closed;
  }

  return {
    ...(await withKubeconfig({ ...access, server })),
    requests: gateway?.requests ?? [],
    connections: () => ({ open: wire.open, total: wire.accepted }),
    reset: () => wire.reset(),
    cut() {
      wire.newConnections = "refuse";
      wire.reset();
    },
    blackHole({ alsoNew = false } = {}) {
      if (alsoNew) wire.newConnections = "silence";
      wire.silence();
    },
    delay: (roundTripMs) => void (wire.delayMs = roundTripMs / 2),
    respond: ({ when, times, ...reply }) => void http().rules.add({ when, times, reply }),
    dropReplies: (filter) => void http().rules.add({ ...filter, reply: "drop" }),
    splitChunks: (bytes) => void (http().chunkBytes = Math.max(1, bytes)),
    delayWatchEvents: (delayMs) => void (http().watchDelayMs = delayMs),
    endWatches({ errorCode: code } = {}) {
      const object = {
        kind: "Status",
        apiVersion: "v1",
        status: "Failure",
        code,
        message: "a fault made by the proxy",
      };
      http().endWatches(code ? `${JSON.stringify({ type: "ERROR", object })}\n` : "");
    },
    heal() {
      Object.assign(wire, { delayMs: 0, newConnections: "pass" });
      if (gateway) Object.assign(gateway, { chunkBytes: Infinity, watchDelayMs: 0 }).rules.clear();
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
