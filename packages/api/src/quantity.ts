import { ValidationError } from "./errors.ts";
import { quote } from "./quote.ts";

/** A resource amount such as `"500m"` or `"2Gi"`. Custom resources may hold a bare number. */
export type Quantity = string | number;

// Like Kubernetes, this reads a missing number as zero: "." and "k" are both 0.
const pattern = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const nanosPerUnit = 1_000_000_000n;
const largestBinary = (2n ** 63n - 1n) * nanosPerUnit;
/** Bounds the length of the text and its exponent, so that no input makes a huge number. */
const maxDigits = 1000;

function invalid(text: string, message: string): ValidationError {
  return new ValidationError(`quantity ${quote(text)}`, [{ field: "", message }]);
}

/**
 * The exact value of a quantity in billionths, rounded away from zero as Kubernetes does.
 * @throws ValidationError if it is not a quantity.
 */
export function quantityToNanos(quantity: Quantity): bigint {
  const text = String(quantity);
  if (text.length > maxDigits) throw invalid(text, `must be at most ${maxDigits} characters`);
  const match = text === "" ? null : pattern.exec(text);
  if (!match) throw invalid(text, "must be a number with an optional suffix, such as 500m, 2Gi or 1e3");
  const [, sign, whole = "", fraction = "", binary, decimal, exponentText = "0"] = match;

  const exponent = decimal ? 3 * "num kMGTPE".indexOf(decimal) - 9 : Number(exponentText);
  if (exponent > maxDigits) throw invalid(text, `must have an exponent of at most ${maxDigits}`);
  const digits = BigInt(whole + fraction) << (binary ? BigInt(10 * " KMGTPE".indexOf(binary)) : 0n);
  // Anything smaller than this rounds up to one billionth all the same.
  const shift = Math.max(exponent + 9 - fraction.length, -2 * maxDigits);
  const scale = 10n ** BigInt(Math.abs(shift));
  const nanos = shift >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  const magnitude = binary && nanos > largestBinary ? largestBinary : nanos;
  return sign === "-" ? -magnitude : magnitude;
}

/** The nearest double: cores for a CPU quantity, bytes for memory. */
export function quantityToNumber(quantity: Quantity): number {
  return Number(`${quantityToNanos(quantity)}e-9`);
}

/** -1, 0 or 1 as `a` is less than, equal to or more than `b`. Exact, whatever their units. */
export function compareQuantities(a: Quantity, b: Quantity): number {
  return Math.sign(Number(quantityToNanos(a) - quantityToNanos(b)));
}
