import { assertValid } from "@kubeloom/api";
import { type Cluster, compareClusters } from "./cluster.ts";

export interface Filter {
  readonly name: string;
  /** Why the cluster cannot be used, or `undefined` if it can. */
  reject(cluster: Cluster): string | undefined;
}

export interface Scorer {
  readonly name: string;
  /** Default: 1. */
  readonly weight?: number;
  /** One score for each cluster that passed the filters, in their order. Higher is better. */
  score(clusters: readonly Cluster[]): readonly number[];
}

export interface PlaceOptions {
  /** The most clusters to select. Default: all that pass the filters. */
  readonly count?: number;
  readonly filters?: readonly Filter[];
  readonly scorers?: readonly Scorer[];
  /** Orders clusters with equal totals, lowest first. Remaining ties go by name. */
  readonly tieBreak?: (cluster: Cluster) => number;
}

export type Verdict =
  | {
      readonly cluster: Cluster;
      readonly outcome: "selected" | "outranked";
      readonly total: number;
      /** Each scorer's score, before its weight. */
      readonly scores: Readonly<Record<string, number>>;
    }
  | {
      readonly cluster: Cluster;
      readonly outcome: "rejected";
      readonly filter: string;
      readonly reason: string;
    };

export interface Decision {
  /** Best first. */
  readonly selected: readonly Cluster[];
  /** One for each cluster: the selected and the outranked by rank, then the rejected by name. */
  readonly verdicts: readonly Verdict[];
}

function rejection(cluster: Cluster, filters: readonly Filter[]): Verdict | undefined {
  for (const filter of filters) {
    const reason = filter.reject(cluster);
    if (reason !== undefined) return { cluster, outcome: "rejected", filter: filter.name, reason };
  }
  return undefined;
}

/** Filters, scores and picks clusters. Pure, and independent of the order of `clusters`. */
export function place(clusters: readonly Cluster[], options: PlaceOptions = {}): Decision {
  const { count = clusters.length, filters = [], scorers = [], tieBreak } = options;
  const countIsValid = Number.isInteger(count) && count >= 0;
  assertValid(
    "the placement",
    countIsValid ? [] : [{ field: "count", message: "must be a whole number from 0" }],
  );

  const passed: Cluster[] = [];
  const rejected: Verdict[] = [];
  for (const cluster of clusters.toSorted(compareClusters)) {
    const verdict = rejection(cluster, filters);
    if (verdict) rejected.push(verdict);
    else passed.push(cluster);
  }

  const columns = scorers.map((scorer) => ({ scorer, scores: scorer.score(passed) }));
  const ranked = passed
    .map((cluster, i) => ({
      cluster,
      total: columns.reduce((sum, { scorer, scores }) => sum + (scorer.weight ?? 1) * (scores[i] ?? 0), 0),
      scores: Object.fromEntries(columns.map(({ scorer, scores }) => [scorer.name, scores[i] ?? 0])),
      tie: tieBreak?.(cluster) ?? 0,
    }))
    .sort((a, b) => b.total - a.total || a.tie - b.tie);

  const verdicts = ranked.map(({ cluster, total, scores }, rank): Verdict => ({
    cluster,
    outcome: rank < count ? "selected" : "outranked",
    total,
    scores,
  }));
  return {
    selected: ranked.slice(0, count).map(({ cluster }) => cluster),
    verdicts: [...verdicts, ...rejected],
  };
}
