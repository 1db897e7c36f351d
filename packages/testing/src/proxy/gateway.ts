import { readFileSync } from "node:fs";
import {
  createSecureServer,
  type Http2SecureServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
} from "node:http2";
import { Agent, request } from "node:https";
import path from "node:path";
import type { Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ControlPlaneAccess } from "../access.ts";
import { quiet, Relay } from "./relay.ts";

export interface ProxiedRequest {
  readonly method: string;
  /** Without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: Readonly<Record<string, string>>;
  readonly watch: boolean;
}

export interface RequestFilter {
  /** Default: every request. */
  readonly when?: (request: ProxiedRequest) => boolean;
  /** Default: until healed. */
  readonly times?: number;
}

export interface CannedReply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** Default: a Status with that code. */
  readonly body?: string;
}

export interface Rule extends RequestFilter {
  readonly reply: CannedReply | "drop";
  times?: number;
}

function endToEnd(headers: object): Record<string, string> {
  const hopByHop = /^(:|host$|connection$|keep-alive$|transfer-encoding$)/;
  return Object.fromEntries(
    Object.entries(headers as Record<string, string>).filter(([name]) => !hopByHop.test(name)),
  );
}

/** The HTTP half of the fault proxy. It has the API server's own certificate, so clients trust it. */
export class Gateway {
  readonly server: Http2SecureServer;
  readonly requests: ProxiedRequest[] = [];
  readonly rules = new Set<Rule>();
  chunkBytes = Infinity;
  watchDelayMs = 0;
  readonly #access: ControlPlaneAccess;
  readonly #agent: Agent;
  readonly #watches = new Set<(lastLine: string) => void>();

  constructor(access: ControlPlaneAccess) {
    this.#access = access;
    this.#agent = new Agent({ ca: access.ca, keepAlive: true });
    const key = readFileSync(path.join(access.folder, "apiserver.key"));
    // The API server's own limit of streams on a connection.
    const options = {
      cert: access.ca,
      key,
      allowHTTP1: true,
      settings: { maxConcurrentStreams: 100 },
      maxSessionMemory: 1024,
    };
    this.server = createSecureServer(options, (incoming, outgoing) => this.#handle(incoming, outgoing));
    this.server.on("close", () => this.#agent.destroy());
  }

  endWatches(lastLine: string): void {
    for (const end of this.#watches) end(lastLine);
  }

  #ruleFor(seen: ProxiedRequest): Rule | undefined {
    const rule = [...this.rules].find(({ when }) => when?.(seen) ?? true);
    if (rule?.times !== undefined && --rule.times <= 0) this.rules.delete(rule);
    return rule;
  }

  #handle(incoming: Http2ServerRequest, outgoing: Http2ServerResponse): void {
    const url = new URL(this.#access.server + incoming.url);
    const { method } = incoming;
    const headers = endToEnd(incoming.headers);
    const watch = ["true", "1"].includes(url.searchParams.get("watch") ?? "");
    const seen = { method, path: url.pathname, query: url.searchParams, headers, watch };
    this.requests.push(seen);
    quiet(outgoing);

    const reply = this.#ruleFor(seen)?.reply;
    if (typeof reply === "object") {
      const status = {
        kind: "Status",
        apiVersion: "v1",
        status: "Failure",
        code: reply.status,
        message: "a fault made by the proxy",
      };
      incoming.resume();
      outgoing.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return void outgoing.end(reply.body ?? JSON.stringify(status));
    }

    const breakOff = () => outgoing.destroy(new Error("the proxy lost the reply"));
    // An HTTP/2 body need not state its length, and Node would send that of a DELETE with no framing.
    const framing = method === "GET" || headers["content-length"] ? {} : { "transfer-encoding": "chunked" };
    const upstream = request(url, { method, headers: { ...headers, ...framing }, agent: this.#agent });
    upstream.on("error", breakOff);
    quiet(incoming).pipe(upstream);
    outgoing.on("close", () => upstream.destroy());
    upstream.on("response", (response) => {
      if (reply === "drop") return breakOff();
      outgoing.writeHead(response.statusCode ?? 502, endToEnd(response.headers));
      // HTTP/1.1 would hold the headers back until the first event.
      if (watch) (outgoing as { flushHeaders?: () => void }).flushHeaders?.();
      const relay = new Relay(outgoing);
      const delayMs = () => (watch ? this.watchDelayMs : 0);
      let midLine = false;
      let lastLine: string | undefined;
      const endIfDue = () => {
        const line = lastLine;
        if (line !== undefined && !midLine) relay.after(0, (to) => to.end(line));
      };
      response.on("data", (chunk: Buffer) => {
        relay.after(delayMs(), (to) => this.#write(to, chunk));
        midLine = chunk.at(-1) !== 0x0a;
        endIfDue();
      });
      quiet(response).on("close", () =>
        relay.after(delayMs(), (to) => (response.complete ? to.end() : breakOff())),
      );
      if (!watch) return;
      const end = (line: string) => {
        lastLine = line;
        endIfDue();
      };
      this.#watches.add(end);
      outgoing.on("close", () => this.#watches.delete(end));
    });
  }

  async #write(to: Writable, chunk: Buffer): Promise<void> {
    const size = this.chunkBytes;
    if (size >= chunk.length) return void to.write(chunk);
    for (let start = 0; start < chunk.length; start += size) {
      await new Promise((written) => to.write(chunk.subarray(start, start + size), written));
      await nextTurn();
    }
  }
}
