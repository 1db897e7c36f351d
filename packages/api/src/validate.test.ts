import { expect, test } from "vitest";
import { validateObject } from "./index.ts";
import { PlacementRule } from "./ocm.ts";

const metadata = { namespace: "shop", name: "web" };

test.for([
  [{ metadata: {} }, "PlacementRule is invalid: metadata.name: is required"],
  [{ metadata }, "PlacementRule shop/web is invalid: spec: is required"],
  [{ metadata, spec: { clusterReplicas: "2" } }, 'spec.clusterReplicas: must be an integer, not "2"'],
  [{ metadata, spec: { clusters: [{ name: 7 }] } }, "spec.clusters[0].name: must be a string, not 7"],
  [{ metadata: { ...metadata, labels: { on: true } }, spec: {} }, 'metadata.labels["on"]: must be a string'],
  [{ metadata: { ...metadata, name: "Web" }, spec: {} }, "metadata.name: must be lower-case"],
])("%j is refused", ([object, message]) => {
  expect(() => validateObject(PlacementRule, object)).toThrow(message);
});

test("fields that a descriptor does not know are accepted", () => {
  expect(() => validateObject(PlacementRule, { metadata, spec: { newer: 1, constructor: 2 } })).not.toThrow();
});
