import { once } from "node:events";
import http2 from "node:http2";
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
  NotSentError,
  silenceError,
} from "./connection.ts";
import { Pacer } from "./pacer.ts";

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM } = http2.constants;

const maxStreams = 250;
/** With the protocol's default window of 64 kB, a large list would wait for a round trip after each 64 kB. */
const windowBytes = 4 * 1024 * 1024;
/** Stream ids are odd and have 31 bits. */
const maxRequests = 2 ** 30 - 1;
const idleTimeoutMs = 90_000;
/** The connection is looked at this often within the silence timeout, and pinged halfway. */
const checks = 4;

export class Http2Connection implements Connection {
  readonly #session: http2.ClientHttp2Session;
  readonly #url: URL;
  readonly #pacer: Pacer;
  #streamLimit = 0;
  #streams = 0;
  #requests = 0;

  constructor(socket: Socket, options: ConnectionOptions) {
    this.#url = options.url;
    this.#pacer = new Pacer(socket);
    const session = http2.connect(options.url.origin, {
      createConnection: () => socket,
      settings: { initialWindowSize: windowBytes, enablePush: false },
      // In megabytes: room for every stream's window, or Node refuses new streams.
      maxSessionMemory: 2048,
    });
    this.#session = session;
    // Each of its streams gets the error too.
    session.on("error", () => {});
    session.on("remoteSettings", ({ maxConcurrentStreams = maxStreams }) => {
      this.#streamLimit = Math.min(maxConcurrentStreams, maxStreams);
    });
    this.#monitor(socket, options);
  }

  /** Waits for the server's stream limit: a watch sent beyond it would be queued for good. */
  async ready(signal: AbortSignal): Promise<this> {
    const session = this.#session;
    const closed = once(session, "close").then(() => Promise.reject(new Error("the connection closed")));
    await Promise.race([once(session, "remoteSettings", { signal }), closed]);
    session.setLocalWindowSize(4 * windowBytes);
    return this;
  }

  get hasRoom(): boolean {
    return this.#streams < this.#streamLimit && !this.#session.closed && !this.#session.destroyed;
  }

  retire(): void {
    this.#session.close();
  }

  send(request: HttpRequest, identity: Identity, call: Call): Promise<HttpReply> {
    const stream = this.#session.request(
      {
        ":method": request.method,
        // Node's own lacks the brackets of an IPv6 address, and has a port that gateways may not expect.
        ":authority": this.#url.host,
        ":path": fullPath(this.#url, request),
        ...identity.headers,
        ...request.headers,
      },
      { endStream: request.body === undefined },
    );
    if (request.body !== undefined) stream.end(request.body);
    this.#streams++;
    this.#pacer.hold();
    if (request.watchSeconds) stream.on("data", this.#pacer.onWatchData);
    let waiting = true;
    const release = () => {
      if (waiting) this.#pacer.release();
      waiting = false;
    };
    if (++this.#requests === maxRequests) this.retire();

    return new Promise((resolve, reject) => {
      const body = new Body(stream);
      let finished = false;
      const fail = (cause: unknown) => {
        if (finished) return;
        finished = true;
        const refused = stream.rstCode === NGHTTP2_REFUSED_STREAM;
        reject(refused ? new NotSentError(cause, { transient: true }) : cause);
        body.fail(cause);
      };
      let answered = false;
      stream.on("response", (headers) => {
        answered = true;
        if (request.watchSeconds) release();
        resolve({ status: headers[":status"] ?? 0, headers, body });
      });
      stream.on("end", () => {
        // Node also ends a stream whose connection was lost, and marks it only with this code.
        if (stream.rstCode || !answered) return;
        finished = true;
        body.end();
      });
      stream.on("error", fail);
      stream.on("close", () => {
        this.#streams--;
        release();
        if (!finished) fail(new Error("the connection closed"));
      });
      call.onCancel((error) => {
        if (stream.destroyed) return;
        fail(error);
        stream.close(NGHTTP2_CANCEL);
        stream.destroy();
      });
    });
  }

  /** Counting looks instead of time means that a stalled event loop cannot be taken for a silent server. */
  #monitor(socket: Socket, { silenceTimeoutMs, onSilence }: ConnectionOptions): void {
    const session = this.#session;
    const intervalMs = silenceTimeoutMs / checks;
    let bytesRead = 0;
    let quietChecks = 0;
    let requests = 0;
    let idleMs = 0;
    const timer = setInterval(() => {
      // Node would wait for the other end to close, which a dead one never does.
      if (session.destroyed) return void socket.destroy();
      idleMs = this.#streams > 0 || this.#requests > requests ? 0 : idleMs + intervalMs;
      quietChecks = socket.bytesRead > bytesRead ? 1 : quietChecks + 1;
      requests = this.#requests;
      bytesRead = socket.bytesRead;
      if (quietChecks === checks) {
        onSilence();
        session.destroy(silenceError(silenceTimeoutMs));
      } else if (idleMs >= idleTimeoutMs) {
        session.destroy();
      } else if (quietChecks === checks / 2) {
        // A session that is closing cannot ping, so it is dropped unless its last streams are busy.
        session.ping(() => {});
      }
    }, intervalMs).unref();
    socket.on("close", () => clearInterval(timer));
  }
}
