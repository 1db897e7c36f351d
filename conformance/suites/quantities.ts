import { compareQuantities, isValidationError, quantityToNanos } from "@kubeloom/api";
import { type Suite, unless } from "../suite.ts";

function decimal(nanos: bigint): string {
  const digits = (nanos < 0n ? -nanos : nanos).toString().padStart(10, "0");
  return `${nanos < 0n ? "-" : ""}${digits.slice(0, -9)}.${digits.slice(-9)}`.replace(/\.?0*$/, "");
}

export const suite: Suite = {
  parse: ({ text }: { text: string }) =>
    unless(
      isValidationError,
      () => ({ valid: false }),
      () => ({ valid: true, value: decimal(quantityToNanos(text)) }),
    ),
  compare: ({ a, b }: { a: string; b: string }) => ({ sign: compareQuantities(a, b) }),
};
