import { assertValid, type FieldProblem } from "@kubeloom/api";
import { type Cluster, compareClusters } from "./cluster.ts";
import type { Decision, RankedVerdict, Verdict } from "./decision.ts";
import type { Filter } from "./filters.ts";
import { lazy, withLazyFields } from "./lazy.ts";
import { rank, type Scorer, type TieBreak } from "./rank.ts";
import { Rejections } from "./rejections.ts";
import { describeSpread, hasDomain, pickSpread, type SpreadConstraint } from "./spread.ts";

export interface PlaceOptions {
  /** The most clusters to select. Default: all that pass the filters. */
  readonly count?: number;
  /** Tried in order. The first that rejects a cluster is named in its verdict. */
  readonly filters?: readonly Filter[];
  readonly scorers?: readonly Scorer[];
  /** Orders clusters with equal totals, lowest first. Remaining ties go by name. */
  readonly tieBreak?: TieBreak;
  /** The most important first. */
  readonly spread?: readonly SpreadConstraint[];
}

/** What is wrong with `value`, unless it is absent or a whole number from `least`. */
export function wholeNumberProblems(value: number | undefined, least: number, field: string): FieldProblem[] {
  const fine = value === undefined || (Number.isInteger(value) && value >= least);
  return fine ? [] : [{ field, message: `must be a whole number from ${least}, not ${value}` }];
}

/** Filters, scores and picks clusters. Pure, and independent of the order of `clusters`. */
export function place(clusters: readonly Cluster[], options: PlaceOptions = {}): Decision {
  return decide(clusters, options, { inNameOrder: false });
}

/** {@link place}, for callers that may know the clusters to be sorted already. */
export function decide(
  clusters: readonly Cluster[],
  options: PlaceOptions,
  { inNameOrder }: { inNameOrder: boolean },
): Decision {
  const { count = clusters.length, scorers = [], spread = [], tieBreak } = options;
  assertValid("the placement", [
    ...wholeNumberProblems(count, 0, "count"),
    ...spread.flatMap(({ maxSkew }, i) => wholeNumberProblems(maxSkew, 1, `spread[${i}].maxSkew`)),
  ]);

  const filters = [...(options.filters ?? []), ...spread.filter(({ hard }) => hard).map(hasDomain)];
  const rejected = new Rejections();
  const passed = clusters.filter((cluster) => rejected.test(cluster, filters));
  const { ranked, verdictOf } = rank(inNameOrder ? passed : passed.sort(compareClusters), scorers, tieBreak);
  const picks = spread.length > 0 ? pickSpread(ranked, count, spread) : undefined;
  const picked = picks?.picked ?? ranked.slice(0, count);
  // With places left over, nobody was outranked: only a hard constraint can have kept a cluster out.
  const outranks = picked.length === count;
  for (const { entry, heldBackBy } of outranks ? [] : (picks?.rest ?? [])) {
    rejected.add(
      entry.cluster,
      "spread",
      `it would break the spread over ${heldBackBy && describeSpread(heldBackBy)}`,
    );
  }

  function outranked(): RankedVerdict[] {
    if (!outranks) return [];
    if (!picks) return ranked.slice(count).map((entry) => verdictOf(entry, "outranked"));
    return picks.rest.map(({ entry, heldBackBy }) => ({
      ...verdictOf(entry, "outranked"),
      ...(heldBackBy && { reason: `it gave way to the spread over ${describeSpread(heldBackBy)}` }),
    }));
  }

  const selectedVerdicts = lazy(() => picked.map((entry) => verdictOf(entry, "selected")));
  const rankedVerdicts = lazy(() => selectedVerdicts().concat(outranked()));
  return withLazyFields(
    { selected: picked.map(({ cluster }) => cluster) },
    {
      selectedVerdicts,
      rankedVerdicts,
      verdicts() {
        const last = rejected.verdicts();
        if (!inNameOrder || picks) last.sort((a, b) => compareClusters(a.cluster, b.cluster));
        return new Array<Verdict>().concat(rankedVerdicts(), last);
      },
      rejections: () => rejected.counts(),
    },
  );
}
