import { expect, test } from "vitest";
import { compileExpression } from "./compile.ts";

const cluster = {
  metadata: { name: "a", generation: 2, labels: { version: "v1.30", constructor: "x" } },
  status: {
    allocatable: { memory: "16Gi", cpu: 8 },
    clusterClaims: [{ name: "sku", value: '{"gpus":[{"count":4}]}' }],
  },
};
const scores = (name) =>
  name === "usage" ? { status: { scores: [{ name: "cpu", value: 90 }] } } : undefined;
const failure = (text) => compileExpression(text).evaluate(cluster, scores).failure;

test.for([
  'managedCluster.metadata.generation + 1 == 3 && managedCluster.metadata.labels["constructor"] == "x"',
  "!has(managedCluster.spec.taints)",
  '"a.a.a".replace(".", "$&") == "a$&a$&a" && "a.a.a".replace(".", "", 1) == "aa.a"',
  'managedCluster.scores("usage").exists(s, s.name == "cpu" && s.value > 80)',
  'managedCluster.scores("usage").map(s, s.value).max() == 90',
  "managedCluster.status.clusterClaims[0].value.parseJSON().gpus.exists(g, g.count >= 4)",
  'quantity(managedCluster.status.allocatable.memory).isGreaterThan(quantity("16G"))',
  "quantity(managedCluster.status.allocatable.cpu).add(1).sub(quantity('500m')).asApproximateFloat() == 8.5",
  'quantity("1k") == quantity("1000") && quantity("1k").asInteger() == 1000 && !quantity("1m").isInteger()',
  'isQuantity("1Mi") && !isQuantity("1MiB") && quantity("1").compareTo(quantity("2")) == -1',
  "semver(managedCluster.metadata.labels.version, true).minor() == 30",
  'semver("1.0.0-rc.1").isLessThan(semver("1.0.0")) && !isSemver("v1.0.0") && isSemver("v01.2", true)',
  '[1, 2, 2].isSorted() && [1, 2].sum() == 3 && ["b", "a"].min() == "a" && [1, 2, 2].lastIndexOf(2) == 2',
  '"A,b".lowerAscii().split(",").join("-").matches("^a-b$") && strings.quote("a") == \'"a"\' && type(1) == int',
])("%s is true", (text) => {
  expect(failure(text)).toBeUndefined();
});

test.for([
  ['managedCluster.metadata.name == "b"', "is false"],
  ["managedCluster.metadata.name", "gives no boolean"],
  ['managedCluster.metadata.labels["absent"] == "x"', "fails"],
  ['managedCluster.scores("absent").size() > 0', "no AddOnPlacementScore absent"],
  ["semver(managedCluster.metadata.labels.version).major() == 1", "expected a semantic version"],
])("%s does not match: %s", ([text, why]) => {
  expect(failure(text)).toContain(why);
});

test.for([
  ['true || cidr("10.0.0.0/8") == 1', "function cidr"],
  ['[].all(x, x.find("a") == "")', "function find"],
  ["sets.contains([1], [1])", "function sets.contains"],
  ['semver("1.0.0", true, 1) == 1', "function semver"],
  ["cluster.name == 1", "no variable cluster"],
  ["[1].all(x, true) && x == 1", "no variable x"],
  ["managedCluster.?spec.hasValue()", /./],
  [`"${"a".repeat(100_000)}" == ""`, "longer than"],
])("what we lack is refused at once (%#)", ([text, why]) => {
  expect(() => compileExpression(text)).toThrow(why);
});

const letters = (length) => `"${"a".repeat(length)}"`;
const times = (count, body) => `${letters(count)}.split("").all(i, ${body})`;

test("a long list can be mapped and read", () => {
  expect(failure(`${letters(8000)}.split("").map(x, 1).all(x, x == 1)`)).toBeUndefined();
});

const ten = "[0,1,2,3,4,5,6,7,8,9]";
test.for([
  ["nested loops", `${`${ten}.all(x, `.repeat(9)}true${")".repeat(9)} || true`],
  ["a string that doubles", `["ab"]${".map(s, s + s)".repeat(40)}.size() == 1`],
  ["a list that doubles", `[[1]]${".map(l, l + l)".repeat(40)}[0].exists(x, true)`],
  ["a value that shares its parts", `[1]${".map(l, [l, l])".repeat(40)} == []`],
  ["measuring a long string", times(1000, `size(${letters(20_000)}) > 0`)],
  ["adding to long bytes", times(1000, `size(b${letters(20_000)} + b"a") > 0`)],
  ["a pattern with nested repeats", times(1000, '!"b".matches("(a{1,30}){1,30}x")')],
  ["time zones", times(2500, 'timestamp("2020-01-01T00:00:00Z").getHours("+01:00") == 1')],
  ["replacing with itself", `["ab"]${'.map(s, s.replace("", s))'.repeat(8)}.size() == 1`],
])("the cost limit stops %s", ([, text]) => {
  expect(failure(text)).toContain("costs more than");
});
