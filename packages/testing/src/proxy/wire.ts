import { connect, createServer, type Server, type Socket } from "node:net";
import { quiet, Relay } from "./relay.ts";

interface Link {
  readonly client: Socket;
  readonly upstream: Socket;
  silent: boolean;
}

/** The TCP half of the fault proxy: it passes bytes on, late or not at all. */
export class Wire {
  readonly server: Server = createServer({ noDelay: true }, (client) => this.#accept(quiet(client)));
  /** Each way. */
  delayMs = 0;
  newConnections: "pass" | "refuse" | "silence" = "pass";
  accepted = 0;
  readonly #links = new Set<Link>();
  readonly #port: number;

  constructor(upstreamPort: number) {
    this.#port = upstreamPort;
  }

  get open(): number {
    return this.#links.size;
  }

  reset(): void {
    for (const { client } of this.#links) client.resetAndDestroy();
  }

  silence(): void {
    for (const link of this.#links) link.silent = true;
  }

  #accept(client: Socket): void {
    if (this.newConnections === "refuse") return void client.resetAndDestroy();
    const upstream = quiet(connect({ host: "127.0.0.1", port: this.#port, noDelay: true }));
    const link = { client, upstream, silent: this.newConnections === "silence" };
    this.accepted++;
    this.#links.add(link);
    client.on("close", () => this.#links.delete(link));
    // TCP's own handshake has already happened here, so its round trip is added to the first bytes.
    this.#forward(link, [client, upstream], 2 * this.delayMs);
    this.#forward(link, [upstream, client], 0);
  }

  #forward(link: Link, [from, to]: [Socket, Socket], handshakeMs: number): void {
    const relay = new Relay(to);
    from.on("data", (chunk) => {
      if (!link.silent) relay.after(this.delayMs + handshakeMs, () => to.write(chunk));
      handshakeMs = 0;
    });
    from.on("close", () => {
      if (from === link.client || !link.silent) relay.after(this.delayMs, () => to.destroySoon());
    });
  }
}
