import { type Party, sum, webster } from "./webster.ts";

/** One cluster, reduced to numbers. `held` and `floor` are at most `ceiling`. */
export interface Share {
  /** The replicas that should stay where they are. */
  readonly held: number;
  readonly floor: number;
  readonly ceiling: number;
  /** Its weight when replicas are added. */
  readonly weight: number;
  /** Of clusters with equal room, aggregation uses the one of lower rank. */
  readonly rank: number;
}

interface Stage {
  /** A cluster's count once this stage is complete. */
  readonly upTo: (share: Share) => number;
  readonly weight: (share: Share) => number;
  /** Replicas that do not count against a cluster in this stage. */
  readonly ignored?: (share: Share) => number;
  /** Whether aggregation may leave clusters out of this stage. */
  readonly packs?: boolean;
}

/** Claims on the replicas, most pressing first. The stage in which they run out divides what is left. */
const stages: readonly Stage[] = [
  { upTo: ({ held, floor }) => Math.min(held, floor), weight: () => 0 },
  { upTo: ({ floor }) => floor, weight: () => 0 },
  { upTo: ({ held, floor }) => Math.max(held, floor), weight: ({ held }) => held, packs: true },
  {
    upTo: ({ ceiling }) => ceiling,
    weight: ({ weight }) => weight,
    ignored: ({ held }) => held,
    packs: true,
  },
];

export interface StageOptions {
  readonly replicas: number;
  /** Use as few clusters as possible. */
  readonly aggregate: boolean;
  /** Ties go to the later cluster. */
  readonly lastWins: boolean;
}

/** Each cluster's count. They add up to `replicas`, or else every cluster is at its ceiling. */
export function divideInStages(
  shares: readonly Share[],
  { replicas, aggregate, lastWins }: StageOptions,
): number[] {
  let counts = shares.map(() => 0);
  for (const stage of stages) {
    const complete = shares.map(stage.upTo);
    if (sum(complete) <= replicas) {
      counts = complete;
      continue;
    }
    const amount = replicas - sum(counts);
    let parties = shares.map((share, index) => {
      const ignored = stage.ignored?.(share) ?? 0;
      const seats = (counts[index] ?? 0) - ignored;
      return {
        weight: stage.weight(share),
        seats,
        limit: stage.upTo(share) - ignored,
        ignored,
        rank: share.rank,
      };
    });
    if (aggregate && stage.packs) parties = fewest(parties, amount);
    const seats = lastWins ? webster(parties.toReversed(), amount).reverse() : webster(parties, amount);
    return parties.map(({ ignored }, index) => ignored + (seats[index] ?? 0));
  }
  return counts;
}

/** Closes all but the fewest parties that have room for `amount`. Those already in use are tried first. */
function fewest<P extends Party & { readonly ignored: number; readonly rank: number }>(
  parties: readonly P[],
  amount: number,
): P[] {
  const room = ({ seats, limit }: P) => limit - seats;
  const inUse = ({ seats, ignored }: P) => Number(seats + ignored > 0);
  const open = new Set<P>();
  let covered = 0;
  const preferred = (a: P, b: P) => inUse(b) - inUse(a) || room(b) - room(a) || a.rank - b.rank;
  for (const party of parties.toSorted(preferred)) {
    if (covered >= amount) break;
    open.add(party);
    covered += room(party);
  }
  return parties.map((party) => (open.has(party) ? party : { ...party, limit: party.seats }));
}
