import { expect, test } from "vitest";
import { conditionStatus, setCondition } from "./index.ts";

test("the transition time moves only when the status does", () => {
  const set = (list, status, reason, seconds) =>
    setCondition(list, { type: "Ready", status, reason, message: "" }, new Date(seconds * 1000 + 500));
  const reworded = set(set(undefined, "False", "A", 1), "False", "B", 2);
  expect(reworded).toMatchObject([{ reason: "B", lastTransitionTime: "1970-01-01T00:00:01Z" }]);
  expect(set(reworded, "True", "C", 3)).toMatchObject([{ lastTransitionTime: "1970-01-01T00:00:03Z" }]);
});

test("a condition that was never reported is Unknown", () => {
  expect(conditionStatus([{ type: "Other", status: "True" }], "Ready")).toBe("Unknown");
});
