import { type FieldProblem, labelValueProblem } from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import { wholeNumberProblems } from "../engine/place.ts";
import type { SpreadConstraint } from "../engine/spread.ts";
import { tolerationProblems } from "../engine/taints.ts";
import { tieBreakProblems } from "../engine/tie-break.ts";
import { groupProblems } from "./groups.ts";

const maxSpreadConstraints = 8;
const unitMs = new Map([
  ["s", 1000],
  ["m", 60_000],
  ["h", 3_600_000],
]);

/** NaN if the field is invalid. */
export function scoreRateLimitMs({ spec: { scoreRateLimit = "1m" } }: Placement): number {
  const [, amount, unit = ""] = /^(\d+)([hms])$/.exec(scoreRateLimit) ?? [];
  return Number(amount) * (unitMs.get(unit) ?? NaN);
}

export function spreadOf({ spec }: Placement): SpreadConstraint[] {
  return (spec.spreadPolicy?.spreadConstraints ?? []).map((constraint) => ({
    key: constraint.topologyKey,
    source: constraint.topologyKeyType === "Claim" ? "claim" : "label",
    maxSkew: constraint.maxSkew,
    hard: constraint.whenUnsatisfiable === "DoNotSchedule",
  }));
}

function choiceProblems(
  value: string | undefined,
  choices: readonly string[],
  field: string,
): FieldProblem[] {
  return value === undefined || choices.includes(value)
    ? []
    : [{ field, message: `must be ${choices.join(" or ")}` }];
}

/** What is wrong outside predicates and prioritizers. It covers the CRD's own checks, which a file has not been through. */
export function specProblems(placement: Placement): FieldProblem[] {
  const { numberOfClusters, tolerations = [], spreadPolicy, sortBy } = placement.spec;
  const constraints = spreadPolicy?.spreadConstraints ?? [];
  const spread = "spec.spreadPolicy.spreadConstraints";
  const problems = [
    ...wholeNumberProblems(numberOfClusters, 0, "spec.numberOfClusters"),
    ...tolerationProblems(tolerations, "spec.tolerations"),
    ...tolerations.flatMap(({ effect }, i) =>
      choiceProblems(
        effect || undefined,
        ["NoSelect", "PreferNoSelect", "NoSelectIfNew"],
        `spec.tolerations[${i}].effect`,
      ),
    ),
    ...constraints.flatMap(({ maxSkew, topologyKeyType, whenUnsatisfiable }, i) => [
      ...wholeNumberProblems(maxSkew, 1, `${spread}[${i}].maxSkew`),
      ...choiceProblems(topologyKeyType, ["Label", "Claim"], `${spread}[${i}].topologyKeyType`),
      ...choiceProblems(
        whenUnsatisfiable,
        ["DoNotSchedule", "ScheduleAnyway"],
        `${spread}[${i}].whenUnsatisfiable`,
      ),
    ]),
    ...choiceProblems(sortBy, ["ClusterName", "Score"], "spec.sortBy"),
    ...groupProblems(placement),
    ...tieBreakProblems(placement),
  ];
  const nameProblem = labelValueProblem(placement.metadata.name);
  if (nameProblem)
    problems.push({ field: "metadata.name", message: `it labels the decisions, and ${nameProblem}` });
  if (constraints.length > maxSpreadConstraints) {
    problems.push({ field: spread, message: `must have at most ${maxSpreadConstraints} entries` });
  }
  if (Number.isNaN(scoreRateLimitMs(placement))) {
    problems.push({ field: "spec.scoreRateLimit", message: "must be a duration such as 30s, 1m or 2h" });
  }
  return problems;
}
