import type { Cluster } from "./cluster.ts";
import type { RankedVerdict } from "./decision.ts";

export interface Scorer {
  readonly name: string;
  /** Default: 1. */
  readonly weight?: number;
  /**
   * One score for each cluster that passed the filters, which come in name order. Higher is better.
   * `undefined` is no score, and adds nothing.
   */
  score(clusters: readonly Cluster[]): readonly (number | undefined)[];
}

/** Orders clusters with equal totals, lowest first. */
export type TieBreak = (cluster: Cluster) => number;

export interface Ranked {
  readonly cluster: Cluster;
  /** Its place in name order, and so in each scorer's list. */
  readonly position: number;
  total: number;
  tie: number;
}

export interface Ranking {
  /** Best first. */
  readonly ranked: readonly Ranked[];
  readonly verdictOf: (entry: Ranked, outcome: RankedVerdict["outcome"]) => RankedVerdict;
}

/** Totals repeat a lot, so only the distinct ones are sorted. Each bucket fills in name order. */
function byTotal(entries: readonly Ranked[]): Ranked[][] {
  const buckets = new Map<number, Ranked[]>();
  for (const entry of entries) {
    const bucket = buckets.get(entry.total);
    if (bucket) bucket.push(entry);
    else buckets.set(entry.total, [entry]);
  }
  return [...buckets].sort((a, b) => b[0] - a[0]).map(([, bucket]) => bucket);
}

/** Scores clusters that are in name order, and ranks them by total, then tie-break, then name. */
export function rank(clusters: readonly Cluster[], scorers: readonly Scorer[], tieBreak?: TieBreak): Ranking {
  const entries = clusters.map((cluster, position): Ranked => ({ cluster, position, total: 0, tie: 0 }));
  const columns = scorers.map((scorer) => {
    const { name, weight = 1 } = scorer;
    const scores = scorer.score(clusters);
    if (scores.length !== clusters.length) {
      throw new RangeError(`scorer ${name} gave ${scores.length} scores for ${clusters.length} clusters`);
    }
    for (const entry of entries) {
      entry.total += weight * (scores[entry.position] ?? 0);
      if (!Number.isFinite(entry.total)) {
        throw new RangeError(`scorer ${name} gave cluster ${entry.cluster.name} a score that is not finite`);
      }
    }
    return { name, scores };
  });

  const ranked: Ranked[] = [];
  for (const bucket of byTotal(entries)) {
    if (tieBreak && bucket.length > 1) {
      for (const entry of bucket) entry.tie = tieBreak(entry.cluster);
      bucket.sort((a, b) => a.tie - b.tie);
    }
    for (const entry of bucket) ranked.push(entry);
  }

  return {
    ranked,
    verdictOf({ cluster, position, total }, outcome) {
      const scores: Record<string, number> = {};
      for (const column of columns) {
        const score = column.scores[position];
        if (score !== undefined) scores[column.name] = score;
      }
      return { cluster, outcome, total, scores };
    },
  };
}
