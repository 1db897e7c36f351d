import type { Cluster } from "./cluster.ts";

export interface RankedVerdict {
  readonly cluster: Cluster;
  readonly outcome: "selected" | "outranked";
  readonly total: number;
  /** Each scorer's score, before its weight. */
  readonly scores: Readonly<Record<string, number>>;
  /** Set if a spread constraint made it give way to a cluster that ranks lower. */
  readonly reason?: string;
}

export interface Rejection {
  readonly filter: string;
  readonly reason: string;
}

export interface RejectedVerdict extends Rejection {
  readonly cluster: Cluster;
  readonly outcome: "rejected";
}

export type Verdict = RankedVerdict | RejectedVerdict;

export interface RejectionCount extends Rejection {
  readonly count: number;
}

/** All but `selected` is put together when it is first read. */
export interface Decision {
  /** Best first. */
  readonly selected: readonly Cluster[];
  /** The verdicts of `selected`, in that order. */
  readonly selectedVerdicts: readonly RankedVerdict[];
  /** Those, then the outranked by rank. */
  readonly rankedVerdicts: readonly RankedVerdict[];
  /** One for each cluster: the ranked, then the rejected by name. */
  readonly verdicts: readonly Verdict[];
  /** How many clusters each reason rejected, most first. */
  readonly rejections: readonly RejectionCount[];
}

const reasonsShown = 5;
const longestReason = 150;

/** The counts as one line of under 900 characters, such as `rejected: 3 (it is being deleted)`. Empty if there are none. */
export function summarizeRejections(rejections: readonly RejectionCount[]): string {
  const parts = rejections.slice(0, reasonsShown).map(({ reason, count }) => {
    return `${count} (${reason.length > longestReason ? `${reason.slice(0, longestReason)}…` : reason})`;
  });
  const others = rejections.slice(reasonsShown).reduce((sum, { count }) => sum + count, 0);
  if (others > 0) parts.push(`${others} (other reasons)`);
  return parts.length > 0 ? `rejected: ${parts.join(", ")}` : "";
}

export function withRejections(text: string, rejections: readonly RejectionCount[]): string {
  return rejections.length > 0 ? `${text}; ${summarizeRejections(rejections)}` : text;
}
