import { type Client, isApiError, keyOf, type Logger, messageOf } from "@kubeloom/api";
import type { ElectionSettings } from "./election-options.ts";
import { RunAbortedError } from "./errors.ts";
import { LeaseLock } from "./lease-lock.ts";
import { pause } from "./signals.ts";
import { Term } from "./term.ts";

export interface Candidate {
  elected(term: Term): void;
}

/** Campaigns for a Lease, keeps it, and campaigns again after losing it. */
export class Election {
  readonly settings: ElectionSettings;
  /** A refusal that waiting will not mend, such as a missing permission. */
  problem: string | undefined;
  readonly #lock: LeaseLock;
  readonly #log: Logger;
  readonly #withdrawn = new AbortController();
  #running: Promise<void> | undefined;
  #term: Term | undefined;
  /** Counted from before the request went out, so it always comes before a rival's count ends. */
  #deadline = 0;
  #logged: string | undefined;

  constructor(client: Client, settings: ElectionSettings, log: Logger) {
    this.settings = settings;
    // Half, so that one request that hangs leaves time for another.
    this.#lock = new LeaseLock(client, { ...settings, timeoutMs: settings.renewDeadlineMs / 2 });
    this.#log = log.child({ lease: keyOf(settings), identity: settings.identity });
  }

  start(candidate: Candidate): void {
    this.#running = this.#campaign(candidate);
  }

  /** Stops campaigning. A term under way is kept until it is ended or lost. */
  withdraw(): void {
    this.#withdrawn.abort();
  }

  /** Call once the term has ended. Unless released, the Lease is left to run out. */
  async finish({ release }: { release: boolean }): Promise<void> {
    await this.#running;
    if (!release || !this.#term) return;
    await this.#lock.release().then(
      () => this.#log.info({}, "released the Lease"),
      (error: unknown) => this.#log.warn({ error: messageOf(error) }, "cannot release the Lease"),
    );
  }

  async #campaign(candidate: Candidate): Promise<void> {
    const { signal } = this.#withdrawn;
    this.#log.info({}, "waiting for the Lease");
    while (!signal.aborted) {
      const before = this.#lock.holder;
      const held = await this.#attempt(() => this.#lock.acquire(signal), signal);
      const { holder } = this.#lock;
      if (!held && holder && holder !== before) this.#log.info({ holder }, "standing by");
      if (held) {
        const term: Term = new Term(() => {
          if (performance.now() >= this.#deadline) this.#lose(term, "it could not be renewed in time");
        });
        this.#term = term;
        if (signal.aborted) return;
        this.#log.info({}, "became the leader");
        candidate.elected(term);
        await Promise.all([this.#keepRenewing(term), this.#watchDeadline(term)]);
      }
      await pause(this.settings.retryPeriodMs * (1 + 1.2 * Math.random()), signal);
    }
  }

  async #keepRenewing(term: Term): Promise<void> {
    for (;;) {
      await pause(this.settings.retryPeriodMs, term.signal);
      if (term.isOver()) return;
      const held = await this.#attempt(() => this.#lock.renew(term.signal), term.signal);
      if (held === false) return this.#lose(term, "another replica has taken it");
    }
  }

  async #watchDeadline(term: Term): Promise<void> {
    while (!term.isOver()) await pause(this.#deadline - performance.now(), term.signal);
  }

  #lose(term: Term, why: string): void {
    this.#log.error({ why }, "lost the Lease, aborting reconciles");
    term.end(new RunAbortedError(`lost the Lease ${keyOf(this.settings)}: ${why}`, "LeaseLost"));
  }

  /** Whether we hold the Lease afterwards, or `undefined` if the server did not say. */
  async #attempt(request: () => Promise<boolean>, signal: AbortSignal): Promise<boolean | undefined> {
    const sentAt = performance.now();
    try {
      const held = await request();
      if (held) this.#deadline = sentAt + this.settings.renewDeadlineMs;
      this.problem = this.#logged = undefined;
      return held;
    } catch (error) {
      if (signal.aborted) return undefined;
      const message = messageOf(error);
      const lasting = isApiError(
        error,
        "Forbidden",
        "Unauthorized",
        "Invalid",
        "BadRequest",
        "NotFound",
        "NotServed",
      );
      if (lasting) this.problem = message;
      if (message !== this.#logged)
        this.#log[lasting ? "error" : "warn"]({ error: message }, "cannot use the Lease, retrying");
      this.#logged = message;
      return undefined;
    }
  }
}
