import type { Call } from "../call.ts";
import {
  type Connection,
  type ConnectionOptions,
  type Endpoint,
  type HttpReply,
  type HttpRequest,
  type Identity,
  NotSentError,
} from "./connection.ts";
import { dial } from "./dial.ts";
import { Http1Connection } from "./http1.ts";
import { Http2Connection } from "./http2.ts";

/** A connection, from the moment that it is asked for. */
interface Slot {
  readonly tlsKey: string;
  /** Destroys the socket, at any stage. */
  readonly abort: AbortController;
  readonly opened: Promise<void>;
  connection?: Connection;
  /** Calls that wait for it to open. */
  waiting: number;
}

export interface PoolOptions extends Omit<ConnectionOptions, "url"> {
  /** Drop a connection on which a call was given up unanswered, without waiting for the silence timeout. */
  readonly impatient?: boolean;
}

/** Connections to one server: one, and more only while all are full. */
export class Pool {
  readonly #endpoint: Endpoint;
  readonly #options: PoolOptions & ConnectionOptions;
  readonly #slots = new Set<Slot>();
  /** Whether the last connection could carry several requests, so that it is worth waiting for another's. */
  #multiplexed: boolean;

  constructor(endpoint: Endpoint, options: PoolOptions) {
    this.#endpoint = endpoint;
    this.#options = { ...options, url: endpoint.url };
    this.#multiplexed = endpoint.url.protocol === "https:";
  }

  get size(): number {
    return this.#slots.size;
  }

  async send(request: HttpRequest, identity: Identity, call: Call): Promise<HttpReply> {
    let connection;
    while (!(connection = this.#withRoom(identity))) await this.#waitForConnection(identity, call);
    call.throwIfCancelled();
    try {
      return await connection.send(request, identity, call);
    } catch (error) {
      if (this.#options.impatient && call.cancelled) connection.retire();
      throw error;
    }
  }

  close(): void {
    for (const slot of this.#slots) this.#drop(slot);
  }

  /** Connections made with an earlier certificate get no more requests, and so close when idle. */
  #withRoom({ tlsKey }: Identity): Connection | undefined {
    for (const slot of this.#slots)
      if (slot.connection?.hasRoom && slot.tlsKey === tlsKey) return slot.connection;
    return undefined;
  }

  async #waitForConnection(identity: Identity, call: Call): Promise<void> {
    call.throwIfCancelled();
    const isOpening = (slot: Slot) => !slot.connection && slot.tlsKey === identity.tlsKey;
    const slot = (this.#multiplexed && [...this.#slots].find(isOpening)) || this.#add(identity);
    slot.waiting++;
    try {
      await call.wait(slot.opened, "no connection");
    } finally {
      if (--slot.waiting === 0 && !slot.connection) this.#drop(slot);
    }
  }

  #add(identity: Identity): Slot {
    const abort = new AbortController();
    const opened = this.#open(identity, abort, () => this.#drop(slot)).then((connection) => {
      slot.connection = connection;
    });
    const slot: Slot = { tlsKey: identity.tlsKey, abort, opened, waiting: 0 };
    this.#slots.add(slot);
    return slot;
  }

  #drop(slot: Slot): void {
    this.#slots.delete(slot);
    slot.abort.abort();
  }

  async #open(identity: Identity, abort: AbortController, onClose: () => void): Promise<Connection> {
    const { silenceTimeoutMs } = this.#options;
    let timeout: string | undefined;
    const timer = setTimeout(() => {
      timeout = `no connection within ${silenceTimeoutMs} ms`;
      abort.abort();
    }, silenceTimeoutMs);
    try {
      const { socket, speaksHttp2 } = await dial(this.#endpoint, identity, abort.signal);
      this.#multiplexed = speaksHttp2;
      const connection = speaksHttp2
        ? await new Http2Connection(socket, this.#options).ready(abort.signal)
        : new Http1Connection(socket, this.#options);
      // Or the caller would open one connection after another.
      if (!connection.hasRoom) throw new Error("the server takes no requests on this connection");
      socket.on("close", onClose);
      return connection;
    } catch (error) {
      onClose();
      throw error instanceof NotSentError && !timeout
        ? error
        : new NotSentError(timeout ?? error, { transient: true });
    } finally {
      clearTimeout(timer);
    }
  }
}
