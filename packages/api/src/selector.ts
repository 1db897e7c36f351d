import { assertValid, type FieldProblem } from "./errors.ts";
import { labelProblems, labelValue } from "./labels.ts";
import { compareNames, isRecord, type Labels } from "./object.ts";
import { quote } from "./quote.ts";
import { asInt64, type Operator, type Requirement, requirementProblem } from "./requirement.ts";
import { parseSelectorText } from "./selector-text.ts";

/** The object form of a label selector. All its terms must hold, so `{}` matches everything. */
export interface LabelSelector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly {
    readonly key: string;
    /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
    readonly operator: string;
    readonly values?: readonly string[];
  }[];
}

/** A label selector as text (`env=prod,tier in (a,b)`), as an object, or already parsed. */
export type Selector = string | LabelSelector | readonly Requirement[];

const operators = new Map<unknown, Operator>([
  ["In", "in"],
  ["NotIn", "notin"],
  ["Exists", "exists"],
  ["DoesNotExist", "!"],
]);

function expressionProblem(expression: unknown, field: string): FieldProblem | undefined {
  if (!isRecord(expression)) return { field, message: `must be an object, not ${quote(expression)}` };
  const operator = operators.get(expression.operator);
  if (!operator) {
    const message = `must be In, NotIn, Exists or DoesNotExist, not ${quote(expression.operator)}`;
    return { field: `${field}.operator`, message };
  }
  const problem = requirementProblem({ key: expression.key, operator, values: expression.values ?? [] });
  return problem && { field: `${field}.${problem.field}`, message: problem.message };
}

/** Everything wrong with an object-form selector found at `field`. An absent one has no problems. */
export function selectorProblems(selector: unknown, field: string): FieldProblem[] {
  if (selector === undefined) return [];
  if (!isRecord(selector)) return [{ field, message: `must be an object, not ${quote(selector)}` }];
  const at = (name: string) => (field ? `${field}.${name}` : name);
  const { matchLabels, matchExpressions, ...unknown } = selector;
  const expressions = matchExpressions ?? [];
  return [
    // Ignoring a misplaced label would widen the selector to everything.
    ...Object.keys(unknown).map((name) => ({
      field,
      message: `has only matchLabels and matchExpressions, not ${quote(name)}`,
    })),
    ...labelProblems(matchLabels ?? undefined, at("matchLabels")),
    ...(Array.isArray(expressions)
      ? expressions.flatMap((term, i) => expressionProblem(term, at(`matchExpressions[${i}]`)) ?? [])
      : [{ field: at("matchExpressions"), message: `must be a list, not ${quote(expressions)}` }]),
  ];
}

function requirementsOf(selector: Selector): readonly Requirement[] {
  if (typeof selector === "string") return parseSelectorText(selector);
  if (isParsed(selector)) {
    assertValid(
      "label selector",
      selector.flatMap((requirement) => requirementProblem(requirement) ?? []),
    );
    return selector;
  }
  assertValid("label selector", selectorProblems(selector ?? null, ""));
  return [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]): Requirement => ({
      key,
      operator: "=",
      values: [value],
    })),
    ...(selector.matchExpressions ?? []).map(({ key, operator, values }) => ({
      key,
      // Checked just above.
      operator: operators.get(operator) as Operator,
      values: values ?? [],
    })),
  ];
}

function isParsed(selector: Selector): selector is readonly Requirement[] {
  return Array.isArray(selector);
}

/**
 * A selector's requirements, sorted by key, with values sorted and not repeated.
 * @throws ValidationError if the selector is invalid.
 */
export function parseSelector(selector: Selector): readonly Requirement[] {
  return requirementsOf(selector)
    .map((term) => (term.values.length > 1 ? { ...term, values: [...new Set(term.values)].sort() } : term))
    .sort((a, b) => compareNames(a.key, b.key));
}

function formatRequirement({ key, operator, values }: Requirement): string {
  switch (operator) {
    case "exists":
      return key;
    case "!":
      return `!${key}`;
    case "in":
    case "notin":
      return `${key} ${operator} (${values.join(",")})`;
    case "gt":
      return `${key}>${values[0]}`;
    case "lt":
      return `${key}<${values[0]}`;
    default:
      return `${key}${operator}${values[0]}`;
  }
}

/** A selector's canonical text, as Kubernetes writes it. */
export function formatSelector(selector: Selector): string {
  return parseSelector(selector).map(formatRequirement).join(",");
}

function holds({ key, operator, values }: Requirement, labels: Labels | undefined): boolean {
  const value = labelValue(labels, key);
  if (value === undefined) return operator === "!" || operator === "!=" || operator === "notin";
  switch (operator) {
    case "=":
    case "==":
    case "in":
      return values.includes(value);
    case "!=":
    case "notin":
      return !values.includes(value);
    case "exists":
      return true;
    case "!":
      return false;
    case "gt":
    case "lt": {
      const actual = asInt64(value);
      const bound = asInt64(values[0] ?? "");
      if (actual === undefined || bound === undefined) return false;
      return operator === "gt" ? actual > bound : actual < bound;
    }
  }
}

/**
 * Parses a selector once and returns its test.
 * @throws ValidationError if the selector is invalid.
 */
export function labelMatcher(selector: Selector): (labels: Labels | undefined) => boolean {
  const requirements = requirementsOf(selector);
  return (labels) => {
    for (const requirement of requirements) if (!holds(requirement, labels)) return false;
    return true;
  };
}
