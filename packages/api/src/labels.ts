import type { FieldProblem } from "./errors.ts";
import { isRecord, type Labels } from "./object.ts";
import { notTextProblem, quote } from "./quote.ts";

const namePattern = /^[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?$/;
const dnsLabelPattern = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

function nameProblem(name: string): string | undefined {
  if (name.length > 63) return "must be at most 63 characters";
  if (namePattern.test(name)) return undefined;
  return 'must be letters, digits, "-", "_" or ".", and start and end with a letter or digit';
}

/** Why `text` is not a DNS subdomain, which most object names and all key prefixes must be. */
export function subdomainProblem(text: string): string | undefined {
  if (text.length > 253) return "must be at most 253 characters";
  if (text.split(".").every((part) => dnsLabelPattern.test(part))) return undefined;
  return 'must be lower-case letters, digits, "-" or ".", with a letter or digit at each end and around each "."';
}

/** Why `key` cannot be a label or taint key, or `undefined` if it can. */
export function labelKeyProblem(key: unknown): string | undefined {
  if (typeof key !== "string") return notTextProblem(key);
  const slash = key.indexOf("/");
  const prefix = slash < 0 ? undefined : subdomainProblem(key.slice(0, slash));
  if (prefix) return `the prefix of key ${quote(key)} ${prefix}`;
  const name = nameProblem(key.slice(slash + 1));
  return name && `${slash < 0 ? "" : "the name in "}key ${quote(key)} ${name}`;
}

/** Why `value` cannot be a label or taint value, or `undefined` if it can. */
export function labelValueProblem(value: unknown): string | undefined {
  if (typeof value !== "string") return notTextProblem(value);
  const problem = value === "" ? undefined : nameProblem(value);
  return problem && `value ${quote(value)} ${problem}`;
}

/** Everything wrong with a map of labels found at `field`. An absent map is fine. */
export function labelProblems(labels: unknown, field: string): FieldProblem[] {
  if (labels === undefined) return [];
  if (!isRecord(labels)) return [{ field, message: `must be a map of labels, not ${quote(labels)}` }];
  return Object.entries(labels).flatMap(([key, value]) => {
    const message = labelKeyProblem(key) ?? labelValueProblem(value);
    return message ? [{ field: `${field}[${quote(key)}]`, message }] : [];
  });
}

/** Reads a label or annotation. Unlike `labels[key]`, it is right for the legal key `constructor`. */
export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  const value = labels?.[key];
  return typeof value === "string" ? value : undefined;
}
