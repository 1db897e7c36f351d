import { expect, test } from "vitest";
import { controllerReference } from "./index.ts";

const owner = (kind, uid = "1") => ({ apiVersion: "v1", kind, metadata: { name: "a", uid } });

test("an owner must be a whole object from the server", () => {
  expect(controllerReference(owner("PartialUpgrade"))).toMatchObject({
    kind: "PartialUpgrade",
    controller: true,
  });
  expect(() => controllerReference(owner("Node", ""))).toThrow(/has no uid/);
  for (const kind of ["PartialObjectMetadata", "Partial<Node>"]) {
    expect(() => controllerReference(owner(kind))).toThrow(/lacks its real kind/);
  }
});
