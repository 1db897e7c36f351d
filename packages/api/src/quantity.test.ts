import { expect, test } from "vitest";
import { compareQuantities, quantityToNanos, quantityToNumber } from "./index.ts";

test.for([
  ["250m", 0.25],
  ["1.5Ki", 1536],
  ["2k", 2000],
  ["-3e2", -300],
  ["1E", 1e18],
  [4, 4],
  ["0.2n", 1e-9],
  ["1e-999999999", 1e-9],
])("%j is %d", ([quantity, value]) => {
  expect(quantityToNumber(quantity)).toBe(value);
});

test.for(["", "1GB", "1 Gi", "1e999999999", "9".repeat(2000)])("%# is refused", (text) => {
  expect(() => quantityToNanos(text)).toThrow(/quantity .* is invalid/);
});

test("comparison is exact beyond a double's precision", () => {
  expect(compareQuantities("9007199254740993", "9007199254740992")).toBe(1);
  expect(compareQuantities("1Gi", "1024Mi")).toBe(0);
});
