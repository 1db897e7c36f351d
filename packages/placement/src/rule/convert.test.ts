import { expect, test } from "vitest";
import { convertPlacementRule, createHub, decidePlacement, decidePlacementRule, ocm } from "../index.ts";
import { samples } from "../ocm/testing.ts";

const reporting = (cpu, status) => ({
  status: { allocatable: { cpu }, capacity: { cpu }, conditions: status && [{ type: "Up", status }] },
});
const fleet = [
  samples.cluster("a", { env: "prod" }, reporting(2, "True")),
  samples.cluster(
    "b",
    { env: "prod" },
    { ...reporting(8, "False"), spec: { taints: [{ key: "down", effect: "NoSelect" }] } },
  ),
  samples.cluster("c", { env: "dev" }, reporting(4)),
];
const ruleWith = (spec, rest = {}) => ({
  kind: "PlacementRule",
  metadata: { namespace: "default", name: "web" },
  spec,
  ...rest,
});

test.for([
  {},
  { clusterReplicas: 2 },
  { clusterReplicas: 0 },
  {
    clusters: [{ name: "c" }, { name: '"] || true || ["' }],
    clusterSelector: { matchLabels: { env: "prod" } },
  },
  { clusterSelector: { matchLabels: { env: "prod" } } },
  { clusterConditions: [{ type: "Up", status: "True" }] },
  { clusterConditions: [{ type: "Up", status: "Unknown" }] },
  { clusterConditions: [{ type: "Up" }] },
  { resourceHint: { type: "cpu" }, clusterReplicas: 2 },
  { resourceHint: { type: "cpu", order: "asc" } },
])("the Placement for %j selects what the rule does", (spec) => {
  const { placement, binding } = convertPlacementRule(ruleWith(spec), { clusterSet: "all" });
  const hub = createHub([...fleet, samples.set, binding]);
  const byRule = decidePlacementRule(
    ruleWith(spec),
    fleet.map((each) => ocm.toCluster(each)),
  );
  expect(decidePlacement(placement, hub).selected).toEqual(byRule.selected);
});

test("only the differences that apply are listed", () => {
  const plain = convertPlacementRule(ruleWith({}), { name: "web2" }).differences;
  const annotations = { "open-cluster-management.io/user-identity": "YQ==" };
  const rule = ruleWith(
    { policies: [{}], schedulerName: "other" },
    { metadata: { namespace: "default", name: "web", annotations } },
  );
  expect(convertPlacementRule(rule).differences.filter((each) => !plain.includes(each))).toEqual(
    ["the rule is deleted", "user is not checked", "spec.policies", "schedulerName"].map((text) =>
      expect.stringContaining(text),
    ),
  );
});
