import http from "node:http";
import type { Socket } from "node:net";
import type { Call } from "../call.ts";
import { Body } from "./body.ts";
import {
  type Connection,
  type ConnectionOptions,
  fullPath,
  type HttpReply,
  type HttpRequest,
  type Identity,
  silenceError,
} from "./connection.ts";

/** Below the keep-alive time of common servers, so that a write seldom meets a connection as it closes. */
const idleTimeoutMs = 4000;

/** For plain-HTTP servers such as `kubectl proxy`, and for TLS fronts that offer no HTTP/2. */
export class Http1Connection implements Connection {
  readonly #socket: Socket;
  readonly #options: ConnectionOptions;
  readonly #agent: http.Agent;
  #busy = false;
  #retired = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(socket: Socket, options: ConnectionOptions) {
    this.#socket = socket;
    this.#options = options;
    const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
    this.#agent = Object.assign(agent, { createConnection: () => socket });
    this.#rest();
  }

  get hasRoom(): boolean {
    return !this.#busy && this.#socket.writable;
  }

  retire(): void {
    this.#retired = true;
    if (!this.#busy) this.#socket.destroy();
  }

  send(request: HttpRequest, identity: Identity, call: Call): Promise<HttpReply> {
    const { url, silenceTimeoutMs } = this.#options;
    // There are no pings, so the server is asked to end a watch well within the silence timeout.
    const watchSeconds = Math.max(1, Math.floor((silenceTimeoutMs * (0.5 + Math.random() / 6)) / 1000));
    const outgoing = http.request({
      agent: this.#agent,
      method: request.method,
      path: fullPath(url, request, watchSeconds),
      headers: {
        host: url.host,
        ...identity.headers,
        ...request.headers,
        // Node would send the body of a DELETE with no length at all.
        ...(request.body !== undefined && { "content-length": Buffer.byteLength(request.body) }),
      },
    });
    this.#busy = true;
    clearTimeout(this.#idleTimer);
    outgoing.on("close", () => this.#rest());
    outgoing.end(request.body);

    return new Promise((resolve, reject) => {
      let body: Body | undefined;
      const fail = (error: unknown) => {
        reject(error);
        body?.fail(error);
        outgoing.destroy();
      };
      outgoing.on("error", fail);
      outgoing.on("response", (reply) => {
        body = new Body(reply);
        reply.on("end", () => body?.end());
        reply.on("error", () => fail(new Error("the connection closed")));
        if (request.watchSeconds) this.#expectBytes(reply, fail);
        resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body });
      });
      call.onCancel(fail);
    });
  }

  #expectBytes(reply: http.IncomingMessage, fail: (error: Error) => void): void {
    const socket = this.#socket;
    const timeoutMs = Math.max(this.#options.silenceTimeoutMs, 2000);
    const check = () => {
      const { bytesRead } = socket;
      // What came while the event loop was stalled is read first.
      setImmediate(() => {
        if (reply.destroyed) return;
        if (socket.bytesRead > bytesRead || reply.isPaused()) return void timer.refresh();
        this.#options.onSilence();
        fail(silenceError(timeoutMs));
      });
    };
    const timer = setTimeout(check, timeoutMs).unref();
    reply.on("data", () => timer.refresh());
    reply.on("close", () => clearTimeout(timer));
  }

  #rest(): void {
    this.#busy = false;
    if (this.#retired) this.#socket.destroy();
    else this.#idleTimer = setTimeout(() => this.#socket.destroy(), idleTimeoutMs).unref();
  }
}
