import {
  assertValid,
  describeObject,
  type FieldProblem,
  type LabelSelector,
  messageOf,
  selectorProblems,
  ValidationError,
} from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import { compileExpression, type Expression } from "../cel/compile.ts";
import type { Cluster } from "../engine/cluster.ts";
import { type Filter, matchClaims, matchLabels } from "../engine/filters.ts";
import { perObject } from "../engine/lazy.ts";
import { type HubState, objectOf } from "./hub.ts";

export interface ClusterSelector {
  readonly labelSelector?: LabelSelector;
  readonly claimSelector?: Pick<LabelSelector, "matchExpressions">;
}

export function clusterSelectorProblems(selector: ClusterSelector, field: string): FieldProblem[] {
  const { labelSelector, claimSelector } = selector;
  return [
    ...selectorProblems(labelSelector, `${field}.labelSelector`),
    ...selectorProblems(claimSelector, `${field}.claimSelector`),
    // The server would drop it, which widens the selector.
    ...(claimSelector && "matchLabels" in claimSelector
      ? [{ field: `${field}.claimSelector`, message: "has only matchExpressions, not matchLabels" }]
      : []),
  ];
}

export function clusterSelectorFilters({ labelSelector, claimSelector }: ClusterSelector): Filter[] {
  return [labelSelector && matchLabels(labelSelector), claimSelector && matchClaims(claimSelector)].filter(
    (filter) => filter !== undefined,
  );
}

interface Predicate {
  readonly filters: readonly Filter[];
  readonly expressions: readonly (Expression & { readonly field: string; readonly text: string })[];
}

const compile = perObject((placement: Placement): Predicate[] => {
  const problems: FieldProblem[] = [];
  const parts = (placement.spec.predicates ?? []).map(({ requiredClusterSelector: selector = {} }, i) => {
    const at = `spec.predicates[${i}].requiredClusterSelector`;
    problems.push(...clusterSelectorProblems(selector, at));
    const expressions = (selector.celSelector?.celExpressions ?? []).flatMap((text, j) => {
      const field = `${at}.celSelector.celExpressions[${j}]`;
      try {
        return { ...compileExpression(text), field, text: text.length > 80 ? `${text.slice(0, 80)}…` : text };
      } catch (error) {
        // The parser recurses, so deep nesting overflows the stack.
        const message =
          error instanceof RangeError ? "it is nested too deeply" : messageOf(error).slice(0, 200);
        problems.push({ field, message });
        return [];
      }
    });
    return { selector, expressions };
  });
  assertValid(describeObject(placement), problems);
  return parts.map(({ selector, expressions }) => ({
    filters: clusterSelectorFilters(selector),
    expressions,
  }));
});

/** CEL runs on the event loop, so a pass is bounded too: by this much, and a little more for each cluster. */
const passBudget = { start: 10_000_000, perCluster: 2_000 };

export const predicateFilterName = "predicates";

export interface PredicateFilter extends Filter {
  readonly usesCel: boolean;
  readonly usesScores: boolean;
}

/**
 * Passes the clusters that match any of the predicates, or all if there are none.
 * @throws ValidationError if a predicate is invalid. `reject` throws one if CEL costs too much in all.
 */
export function matchPredicates(placement: Placement, hub: HubState): PredicateFilter {
  const predicates = compile(placement);
  const all = predicates.flatMap(({ expressions }) => expressions);
  let budget = passBudget.start;

  function mismatch({ filters, expressions }: Predicate, cluster: Cluster): string | undefined {
    for (const filter of filters) {
      const reason = filter.reject(cluster);
      if (reason !== undefined) return reason;
    }
    for (const expression of expressions) {
      const { failure, cost } = expression.evaluate(objectOf(cluster), (name) =>
        hub.scores.get({ namespace: cluster.name, name }),
      );
      budget -= cost;
      if (budget < 0) {
        const message = "it costs too much to run on every cluster";
        throw new ValidationError(describeObject(placement), [{ field: expression.field, message }]);
      }
      if (failure) return `CEL ${failure}: ${expression.text}`;
    }
    return undefined;
  }

  return {
    name: predicateFilterName,
    usesCel: all.length > 0,
    usesScores: all.some(({ usesScores }) => usesScores),
    reject(cluster) {
      budget = Math.min(budget + passBudget.perCluster, passBudget.start);
      let reasons: string | undefined;
      for (const predicate of predicates) {
        const reason = mismatch(predicate, cluster);
        if (reason === undefined) return undefined;
        reasons = reasons === undefined ? reason : `${reasons}, and ${reason}`;
      }
      return reasons;
    },
  };
}
