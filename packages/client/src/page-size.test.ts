import { expect, test } from "vitest";
import { nextPageSize } from "./page-size.ts";

test.for([
  [undefined, 500],
  [1000, 5000],
  [8192, 2048],
  [1_000_000, 500],
])("after items of %s bytes, a page holds %s", ([bytes, size]) => {
  expect(nextPageSize(bytes)).toBe(size);
});
