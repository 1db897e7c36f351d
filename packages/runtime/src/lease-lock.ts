import { type Client, isApiError, jsonEquals } from "@kubeloom/api";
import { Lease } from "@kubeloom/api/core";

export interface LeaseClaim {
  readonly namespace: string;
  readonly name: string;
  readonly identity: string;
  readonly leaseDurationMs: number;
  /** The deadline of each request. */
  readonly timeoutMs: number;
}

/** The server refuses a Lease time that does not have six decimals. */
function microTime(): string {
  return new Date().toISOString().replace("Z", "000Z");
}

/**
 * Reads and writes one Lease by client-go's rules. Clocks are never compared: another's Lease has run out
 * when it has stayed unchanged, by our own clock, for the duration that it states.
 */
export class LeaseLock {
  readonly #client: Client;
  readonly #claim: LeaseClaim;
  #seen: Lease | undefined;
  #seenAt = 0;
  /** Until then, a holder that a restore of etcd has wiped from the Lease may still be at work. */
  #undoneUntil = 0;

  constructor(client: Client, claim: LeaseClaim) {
    this.#client = client;
    this.#claim = claim;
  }

  /** Who held it when it was last seen. */
  get holder(): string | undefined {
    return this.#seen?.spec?.holderIdentity || undefined;
  }

  /** Takes the Lease if it is free, ours or has run out. */
  async acquire(signal: AbortSignal): Promise<boolean> {
    const lease = await this.#read(signal);
    // A Lease that was deleted is still believed in by its holder, so what was last seen decides.
    const { holderIdentity, leaseDurationSeconds = 0 } = this.#seen?.spec ?? {};
    const runsOutAt = this.#seenAt + leaseDurationSeconds * 1000;
    if (holderIdentity && !this.#isOurs(this.#seen) && performance.now() < runsOutAt) return false;
    return performance.now() >= this.#undoneUntil && this.#hold(lease, signal);
  }

  /** False if it is no longer ours. */
  async renew(signal: AbortSignal): Promise<boolean> {
    if (await this.#hold(this.#seen, signal)) return true;
    const lease = await this.#read(signal);
    if (lease && !this.#isOurs(lease)) return false;
    if (await this.#hold(lease, signal)) return true;
    throw new Error("something else keeps writing to the Lease");
  }

  /** Lets the next candidate take it without waiting. */
  async release(): Promise<void> {
    const { namespace, name } = this.#claim;
    const vacant = { holderIdentity: "", leaseDurationSeconds: 1, renewTime: microTime() };
    // A renewal that was cancelled can still land, so a conflict is tried again.
    const vacate = (lease: Lease) =>
      this.#isOurs(lease) ? { ...lease, spec: { ...lease.spec, ...vacant } } : undefined;
    await this.#client.modify(Lease, { namespace, name }, vacate, {
      ...this.#options(undefined),
      attempts: 3,
    });
  }

  #isOurs(lease: Lease | undefined): boolean {
    return lease?.spec?.holderIdentity === this.#claim.identity;
  }

  #options(signal: AbortSignal | undefined) {
    return { signal, timeoutMs: this.#claim.timeoutMs, priority: true, retry: false };
  }

  #observe(lease: Lease): void {
    const { leaseTransitions = 0, leaseDurationSeconds = 0 } = this.#seen?.spec ?? {};
    if ((lease.spec?.leaseTransitions ?? 0) < leaseTransitions) {
      this.#undoneUntil = performance.now() + leaseDurationSeconds * 1000;
    }
    if (!jsonEquals(lease.spec, this.#seen?.spec)) this.#seenAt = performance.now();
    this.#seen = lease;
  }

  async #read(signal: AbortSignal): Promise<Lease | undefined> {
    const { namespace, name } = this.#claim;
    const lease = await this.#client.get(Lease, { namespace, name }, this.#options(signal));
    if (lease) this.#observe(lease);
    return lease;
  }

  /** False if someone else wrote first. */
  async #hold(lease: Lease | undefined, signal: AbortSignal): Promise<boolean> {
    const { namespace, name, identity, leaseDurationMs } = this.#claim;
    const now = microTime();
    const takeover = {
      acquireTime: now,
      leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + 1 : 0,
    };
    const spec = {
      ...lease?.spec,
      ...(this.#isOurs(lease) ? {} : takeover),
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(leaseDurationMs / 1000),
      renewTime: now,
    };
    const options = this.#options(signal);
    try {
      this.#observe(
        await (lease
          ? this.#client.update(Lease, { ...lease, spec }, options)
          : this.#client.create(Lease, { metadata: { namespace, name }, spec }, options)),
      );
      return true;
    } catch (error) {
      if (isApiError(error, "Conflict", "AlreadyExists") || (lease && isApiError(error, "NotFound")))
        return false;
      throw error;
    }
  }
}
