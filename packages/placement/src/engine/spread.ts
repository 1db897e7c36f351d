import { labelValue } from "@kubeloom/api";
import type { Cluster } from "./cluster.ts";
import type { Filter } from "./filters.ts";
import { Heap } from "./heap.ts";
import type { Ranked } from "./rank.ts";

/** Keeps the selection even over the values of a label or claim. Each value is a domain. */
export interface SpreadConstraint {
  readonly key: string;
  /** Default: `label`. */
  readonly source?: "label" | "claim";
  /** How many more selected clusters a domain may have than the emptiest one. Default: 1. */
  readonly maxSkew?: number;
  /** Select fewer clusters rather than exceed `maxSkew`, and none that lacks the key. Default: best effort. */
  readonly hard?: boolean;
}

export function domainOf(cluster: Cluster, { key, source }: SpreadConstraint): string | undefined {
  return labelValue(source === "claim" ? cluster.claims : cluster.labels, key);
}

export function describeSpread({ key, source = "label" }: SpreadConstraint): string {
  return `${source} ${key}`;
}

export function hasDomain(constraint: SpreadConstraint): Filter {
  const reason = `it has no ${describeSpread(constraint)} to spread over`;
  return {
    name: "spread",
    reject: (cluster) => (domainOf(cluster, constraint) === undefined ? reason : undefined),
  };
}

interface Candidate {
  readonly entry: Ranked;
  readonly rank: number;
  readonly domains: readonly Domain[];
  /** The domain that last made it wait. */
  waitedFor?: Domain;
}

interface Domain {
  readonly axis: Axis;
  /** How many of its clusters are selected. */
  count: number;
  readonly waiting: Heap<Candidate>;
}

const hasRoom = (domain: Domain) => domain.count < domain.axis.ceiling;

/** The domains of one constraint. */
class Axis {
  readonly constraint: SpreadConstraint;
  /** The most selected clusters that a domain may have for now. */
  ceiling: number;
  readonly #domains = new Map<string, Domain>();
  /** Stands for the clusters without the key. It is full until nothing else is left. */
  readonly #keyless: Domain = { axis: this, count: Infinity, waiting: new Heap() };
  /** The domains whose clusters wait for the ceiling to rise. */
  readonly #full = new Set<Domain>();
  /** How many domains have each count. */
  readonly #histogram = [0];
  #lowest = 0;
  readonly #wake: (domain: Domain) => void;

  constructor(constraint: SpreadConstraint, wake: (domain: Domain) => void) {
    this.constraint = constraint;
    this.ceiling = constraint.maxSkew ?? 1;
    this.#wake = wake;
  }

  domainOf(cluster: Cluster): Domain {
    const value = domainOf(cluster, this.constraint);
    if (value === undefined) return this.#keyless;
    let domain = this.#domains.get(value);
    if (!domain) {
      this.#domains.set(value, (domain = { axis: this, count: 0, waiting: new Heap() }));
      this.#histogram[0] = this.#domains.size;
    }
    return domain;
  }

  park(candidate: Candidate, domain: Domain): void {
    candidate.waitedFor = domain;
    domain.waiting.push(candidate);
    this.offer(domain);
  }

  /** Sends back the domain's best waiting cluster: now if it has room, or else when the ceiling rises. */
  offer(domain: Domain): void {
    if (hasRoom(domain)) this.#wake(domain);
    else if (domain !== this.#keyless && domain.waiting.size > 0) this.#full.add(domain);
  }

  add(domain: Domain): void {
    if (domain === this.#keyless) return;
    const histogram = this.#histogram;
    histogram[domain.count] = (histogram[domain.count] ?? 0) - 1;
    domain.count++;
    histogram[domain.count] = (histogram[domain.count] ?? 0) + 1;
    if (histogram[this.#lowest] === 0) this.#raise(++this.#lowest + (this.constraint.maxSkew ?? 1));
  }

  /** Gives way by the least step, if it may and if that lets a cluster through. */
  relax(): boolean {
    if (this.constraint.hard) return false;
    if (this.#full.size > 0) this.#raise(this.ceiling + 1);
    else if (this.#keyless.waiting.size > 0) {
      this.#keyless.count = 0;
      this.#wake(this.#keyless);
    } else return false;
    return true;
  }

  #raise(ceiling: number): void {
    if (ceiling <= this.ceiling) return;
    this.ceiling = ceiling;
    for (const domain of this.#full) this.#wake(domain);
    this.#full.clear();
  }
}

export interface Picks {
  /** Best first. */
  readonly picked: readonly Ranked[];
  /** The others by rank, with the constraint that held each back, if one did. */
  readonly rest: readonly { readonly entry: Ranked; readonly heldBackBy?: SpreadConstraint }[];
}

/**
 * Takes, again and again, the best cluster whose domains all have room. When there is none, the last
 * best-effort constraint that is in the way gives a little.
 *
 * A cluster whose domain is full waits there. When the domain has room again it sends back only its best
 * cluster, and the next when that one has been looked at, so that nobody is rescanned at every pick.
 */
export function pickSpread(
  ranked: readonly Ranked[],
  count: number,
  constraints: readonly SpreadConstraint[],
): Picks {
  const ready = new Heap<Candidate>();
  const wake = (domain: Domain) => {
    const best = domain.waiting.pop();
    if (best) ready.push(best);
  };
  const axes = constraints
    .toSorted((a, b) => Number(b.hard ?? false) - Number(a.hard ?? false))
    .map((constraint) => new Axis(constraint, wake));
  const candidates = ranked.map((entry, rank): Candidate => ({
    entry,
    rank,
    domains: axes.map((axis) => axis.domainOf(entry.cluster)),
  }));
  for (const candidate of candidates) ready.push(candidate);

  const picked = new Set<Candidate>();
  while (picked.size < count) {
    const candidate = ready.pop();
    if (!candidate) {
      if (axes.findLast((axis) => axis.relax())) continue;
      break;
    }
    const { domains, waitedFor } = candidate;
    const full = domains.find((domain) => !hasRoom(domain));
    if (full) full.axis.park(candidate, full);
    else {
      picked.add(candidate);
      for (const domain of domains) domain.axis.add(domain);
    }
    waitedFor?.axis.offer(waitedFor);
  }

  return {
    picked: candidates.filter((candidate) => picked.has(candidate)).map(({ entry }) => entry),
    rest: candidates
      .filter((candidate) => !picked.has(candidate))
      .map(({ entry, waitedFor }) => ({ entry, heldBackBy: waitedFor?.axis.constraint })),
  };
}
