import { expect, test } from "vitest";
import { ChangeLog } from "./change-log.ts";

test("the log gives all that was added since a position, or admits that it cannot", () => {
  const log = new ChangeLog();
  for (let i = 0; i < 50_000; i++) log.add(`n${i}`);
  expect(log.since(49_998)).toEqual(["n49998", "n49999"]);
  expect(log.since(log.position)).toEqual([]);
  expect(log.since(1)).toBeUndefined();
});
