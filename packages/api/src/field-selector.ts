import { assertValid } from "./errors.ts";
import { quote } from "./quote.ts";

/** Fields that the server compares: each must equal its value, or differ from `{ not: value }`. */
export type FieldSelector = Readonly<Record<string, string | { readonly not: string }>>;

export function escapeFieldValue(value: string): string {
  return value.replace(/[\\,=]/g, "\\$&");
}

/** A field selector's text. Values are escaped, so they cannot add a term. */
export function formatFieldSelector(fields: FieldSelector): string {
  const terms = Object.entries(fields);
  assertValid(
    "field selector",
    terms
      .filter(([field]) => !/^[^\s\\,=!]+$/.test(field))
      .map(([field]) => ({ field: "", message: `${quote(field)} is not a field path` })),
  );
  return terms
    .map(([field, value]) =>
      typeof value === "string"
        ? `${field}=${escapeFieldValue(value)}`
        : `${field}!=${escapeFieldValue(value.not)}`,
    )
    .sort()
    .join(",");
}
