import { ValidationError } from "./errors.ts";
import { isRecord } from "./object.ts";
import { quote } from "./quote.ts";

/** Fields that the server compares: each must equal its value, or differ from `{ not: value }`. */
export type FieldSelector = Readonly<Record<string, string | { readonly not: string }>>;

export function escapeFieldValue(value: string): string {
  return value.replace(/[\\,=]/g, "\\$&");
}

function refuse(field: string, message: string): never {
  throw new ValidationError("field selector", [{ field, message }]);
}

function formatTerm(field: string, term: unknown): string {
  if (!/^[^\s\\,=!]+$/.test(field)) refuse("", `${quote(field)} is not a field path`);
  const [operator, value] = isRecord(term) ? ["!=", term.not] : ["=", term];
  if (typeof value !== "string") refuse(field, `must be a string or { not: string }, not ${quote(term)}`);
  return field + operator + escapeFieldValue(value);
}

/**
 * A field selector's text. Values are escaped, so they cannot add a term.
 * @throws ValidationError if the selector is invalid.
 */
export function formatFieldSelector(fields: FieldSelector): string {
  if (!isRecord(fields)) refuse("", `must be an object, not ${quote(fields)}`);
  return Object.entries(fields)
    .map(([field, term]) => formatTerm(field, term))
    .sort()
    .join(",");
}
