import { assertValid, type FieldProblem } from "@kubeloom/api";
import { type Cluster, type ClusterGroup, memberOf, type Taint } from "./cluster.ts";
import type { Filter } from "./filters.ts";

export interface Toleration {
  /** Absent: any key, which needs the operator `Exists`. */
  readonly key?: string;
  /** `Equal` (the default) or `Exists`. */
  readonly operator?: string;
  readonly value?: string;
  /** Absent: any effect. */
  readonly effect?: string;
  /** Counted from the taint's `timeAdded`. Absent: for ever. */
  readonly tolerationSeconds?: number;
}

export interface TolerateOptions {
  readonly now: Date;
  /** The clusters that have the workload already, which `NoSelectIfNew` spares. */
  readonly held?: ClusterGroup;
}

export interface TaintFilter extends Filter {
  /** When the first toleration that this cluster relies on runs out, in epoch milliseconds. `Infinity` if none does. */
  toleratedUntil(cluster: Cluster): number;
}

export function tolerationProblems(tolerations: readonly Toleration[], field: string): FieldProblem[] {
  return tolerations.flatMap(({ key, operator, value }, i) => {
    const at = `${field}[${i}]`;
    if (operator !== "Exists") {
      return key ? [] : [{ field: `${at}.operator`, message: "must be Exists when there is no key" }];
    }
    return value ? [{ field: `${at}.value`, message: "must be empty when the operator is Exists" }] : [];
  });
}

function matches({ key, operator, value = "", effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === "Exists" || ((!operator || operator === "Equal") && value === (taint.value ?? ""));
}

/**
 * Rejects clusters with a taint that is not tolerated.
 * @throws ValidationError if a toleration is invalid.
 */
export function tolerate(
  tolerations: readonly Toleration[],
  { now, held = [] }: TolerateOptions,
): TaintFilter {
  assertValid("the placement", tolerationProblems(tolerations, "tolerations"));
  const isHeld = memberOf(held);
  const nowMs = now.getTime();

  /** Until when the cluster may be used despite the taint, or `undefined` if it may not. */
  function graceOf(cluster: Cluster, taint: Taint): number | undefined {
    if (taint.effect === "PreferNoSelect") return Infinity;
    if (taint.effect === "NoSelectIfNew" && isHeld(cluster)) return Infinity;
    for (const toleration of tolerations) {
      if (!matches(toleration, taint)) continue;
      if (toleration.tolerationSeconds === undefined) return Infinity;
      // With no `timeAdded` this is NaN, and the toleration has run out.
      const end = Date.parse(taint.timeAdded ?? "") + toleration.tolerationSeconds * 1000;
      if (nowMs < end) return end;
    }
    return undefined;
  }

  return {
    name: "taints",
    reject(cluster) {
      const taint = cluster.taints?.find((each) => graceOf(cluster, each) === undefined);
      return (
        taint && `taint ${taint.key}${taint.value ? `=${taint.value}` : ""}:${taint.effect} is not tolerated`
      );
    },
    toleratedUntil: (cluster) =>
      cluster.taints?.reduce((end, taint) => Math.min(end, graceOf(cluster, taint) ?? end), Infinity) ??
      Infinity,
  };
}
