import type { FieldProblem } from "./errors.ts";
import { labelKeyProblem, labelValueProblem } from "./labels.ts";
import { quote } from "./quote.ts";

export type Operator = "=" | "==" | "!=" | "in" | "notin" | "exists" | "!" | "gt" | "lt";

/** One term of a label selector. */
export interface Requirement {
  readonly key: string;
  readonly operator: Operator;
  readonly values: readonly string[];
}

export function asInt64(text: string): bigint | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

function arityProblem(operator: Operator, values: readonly string[]): string | undefined {
  switch (operator) {
    case "in":
    case "notin":
      return values.length > 0 ? undefined : "this operator needs at least one value";
    case "exists":
    case "!":
      return values.length === 0 ? undefined : "this operator takes no values";
    case "=":
    case "==":
    case "!=":
      return values.length === 1 ? undefined : "this operator needs exactly one value";
    case "gt":
    case "lt":
      return values.length === 1 && asInt64(values[0] ?? "") !== undefined
        ? undefined
        : `a comparison needs one 64-bit integer, not ${quote(values.join(","))}`;
    default:
      return `there is no operator ${quote(operator)}`;
  }
}

/** The first thing wrong with a term whose key and values came from outside. */
export function requirementProblem(term: {
  key: unknown;
  operator: Operator;
  values: unknown;
}): FieldProblem | undefined {
  const { key, operator, values } = term;
  const keyProblem = labelKeyProblem(key);
  if (keyProblem) return { field: "key", message: keyProblem };
  if (!Array.isArray(values)) return { field: "values", message: `must be a list, not ${quote(values)}` };
  for (const [i, value] of values.entries()) {
    const message = labelValueProblem(value);
    if (message) return { field: `values[${i}]`, message };
  }
  // Each value has just passed as a string.
  const message = arityProblem(operator, values as string[]);
  return message ? { field: "values", message } : undefined;
}
