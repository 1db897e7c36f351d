import http2 from "node:http2";
import type { Readable } from "node:stream";
import type { Cluster, Credentials } from "./kubeconfig.ts";

export interface HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: http2.IncomingHttpHeaders;
  readonly body: Readable;
}

/** Ends a request from outside, at any stage. Far cheaper than an `AbortSignal` for each request. */
export class Cancellation {
  reason: { readonly error: unknown } | undefined;
  #handler: (() => void) | undefined;

  cancel(error: unknown): void {
    this.reason ??= { error };
    this.#handler?.();
  }

  /** Replaces the handler. */
  onCancel(handler: () => void): void {
    this.#handler = handler;
    if (this.reason) handler();
  }
}

interface Connection {
  readonly session: http2.ClientHttp2Session;
  streams: number;
}

/** What kube-apiserver allows on one connection, and the least that RFC 9113 recommends. */
const streamsPerConnection = 100;
/** With the protocol's default window of 64 kB, a large list would wait for a round trip after each 64 kB. */
const windowBytes = 4 * 1024 * 1024;

/** HTTP/2 to one server: one connection, and more only while its streams are all in use. */
export class Transport {
  readonly #cluster: Cluster;
  readonly #origin: string;
  readonly #pathPrefix: string;
  readonly #connections = new Set<Connection>();
  #closed = false;

  constructor(cluster: Cluster) {
    const url = new URL(cluster.server);
    this.#cluster = cluster;
    this.#origin = url.origin;
    this.#pathPrefix = url.pathname.replace(/\/$/, "");
  }

  get server(): string {
    return this.#cluster.server;
  }

  /** Resolves once the reply's headers have come. */
  async send(request: HttpRequest, cancellation: Cancellation): Promise<HttpReply> {
    const credentials = await new Promise<Credentials>((resolve, reject) => {
      cancellation.onCancel(reject);
      this.#cluster.credentials().then(resolve, reject);
    });
    if (this.#closed) throw new Error("the client is closed");
    const connection = this.#acquire(credentials);
    const { session } = connection;
    const stream = session.request(
      {
        ":method": request.method,
        ":path": this.#pathPrefix + request.path,
        "user-agent": "kubeloom",
        ...credentials.headers,
        ...request.headers,
      },
      { endStream: request.body === undefined },
    );
    if (connection.streams++ === 0) session.ref();
    if (request.body !== undefined) stream.end(request.body);

    return new Promise((resolve, reject) => {
      stream.on("response", (headers) => resolve({ status: headers[":status"] ?? 0, headers, body: stream }));
      stream.on("error", reject);
      stream.on("close", () => {
        if (--connection.streams === 0) session.unref();
        if (!stream.readableEnded) reject(new Error("the connection closed"));
      });
      cancellation.onCancel(() => stream.destroy(new Error("cancelled")));
    });
  }

  close(): void {
    this.#closed = true;
    for (const { session } of this.#connections) session.destroy(new Error("the client is closed"));
  }

  #acquire({ tls }: Credentials): Connection {
    for (const connection of this.#connections) {
      const { session, streams } = connection;
      if (streams < streamsPerConnection && !session.closed && !session.destroyed) return connection;
    }
    const session = http2.connect(this.#origin, {
      ...tls,
      settings: { initialWindowSize: windowBytes, enablePush: false },
      // In megabytes: room for every stream's window, or Node refuses new streams.
      maxSessionMemory: 1024,
    });
    const connection = { session, streams: 0 };
    session.on("connect", () => session.setLocalWindowSize(4 * windowBytes));
    // Each of its streams gets the error too.
    session.on("error", () => {});
    session.on("close", () => this.#connections.delete(connection));
    this.#connections.add(connection);
    return connection;
  }
}
