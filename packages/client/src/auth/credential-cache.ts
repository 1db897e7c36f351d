import type { Credentials } from "./credentials.ts";

/** How long credentials that could not be renewed are used before the next try. */
const graceMs = 10_000;

function isSame(a: Credentials, b: Credentials): boolean {
  return a.authorization === b.authorization && a.tlsKey === b.tlsKey;
}

/** One client's credentials. However many requests need new ones, they are fetched once. */
export class CredentialCache {
  readonly #obtain: () => Promise<Credentials>;
  readonly #onRenewalFailure: (error: unknown) => void;
  #current: Credentials | undefined;
  #pending: Promise<Credentials> | undefined;
  #keepUntil = 0;

  constructor(obtain: () => Promise<Credentials>, onRenewalFailure: (error: unknown) => void) {
    this.#obtain = obtain;
    this.#onRenewalFailure = onRenewalFailure;
  }

  /** The credentials, unless a request has to wait for {@link renew}. */
  ready(now = Date.now()): Credentials | undefined {
    const current = this.#current;
    if (!current || now < current.renewAt || now < this.#keepUntil) return current;
    if (now >= current.expiresAt) return undefined;
    // Whoever needs the result waits for the same promise, and sees its failure.
    this.renew().catch(() => {});
    return current;
  }

  renew(): Promise<Credentials> {
    return (this.#pending ??= this.#fetch().finally(() => (this.#pending = undefined)));
  }

  /** After a 401. Resolves to whether there are now other credentials to try. */
  async replace(refused: Credentials): Promise<boolean> {
    if (this.#current === refused) this.#current = undefined;
    return !isSame(this.#current ?? (await this.renew()), refused);
  }

  async #fetch(): Promise<Credentials> {
    try {
      return (this.#current = await this.#obtain());
    } catch (error) {
      // A file may be half rotated. What the server has not refused is better than nothing.
      if (!this.#current) throw error;
      this.#keepUntil = Date.now() + graceMs;
      this.#onRenewalFailure(error);
      return this.#current;
    }
  }
}
