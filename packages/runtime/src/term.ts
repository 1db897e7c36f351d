import { setMaxListeners } from "node:events";
import type { Client } from "@kubeloom/api";
import type { RunAbortedError } from "./errors.ts";
import { fenced } from "./fence.ts";

/** One unbroken period in which this replica may act. Without leader election there is just one. */
export class Term {
  readonly #ended = new AbortController();
  readonly #clients = new WeakMap<Client, Client>();
  readonly #checkClock: () => void;

  /** `checkClock` ends the term if it has run out: after a pause, other code can run before the timer does. */
  constructor(checkClock: () => void = () => {}) {
    this.#checkClock = checkClock;
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  isOver(): boolean {
    if (!this.signal.aborted) this.#checkClock();
    return this.signal.aborted;
  }

  end(reason: RunAbortedError): void {
    this.#ended.abort(reason);
  }

  readonly fence = (client: Client): Client => {
    let guarded = this.#clients.get(client);
    if (!guarded) this.#clients.set(client, (guarded = fenced(client, this)));
    return guarded;
  };
}
