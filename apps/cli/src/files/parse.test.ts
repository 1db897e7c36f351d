import { expect, test } from "vitest";
import { parseObjects } from "../testing.ts";
import { formatYaml } from "./yaml.ts";

const node = {
  apiVersion: "v1",
  kind: "Node",
  metadata: { name: "a", labels: { day: "2027-01-02", at: "12:30" } },
};
const yaml = "apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n  labels: {day: 2027-01-02, at: 12:30}\n";

test.for([
  yaml,
  `# comment\n---\n---\n${yaml}spec:\n---\n`.replaceAll("\n", "\r\n"),
  JSON.stringify({ apiVersion: "v1", kind: "List", items: [node] }, null, "\t"),
  JSON.stringify({ apiVersion: "v1", kind: "NodeList", items: [{ metadata: node.metadata }] }),
])("form %# gives the same object", (text) => {
  expect(parseObjects(text, "f").map(({ value }) => value)).toEqual([node]);
});

test.for([
  [`${yaml}---\nkind: [\n`, /^f:\d+: not valid YAML/],
  [`${yaml}${yaml}`, /^f:6: not valid YAML: duplicated mapping key/],
  [`${yaml}---\nname: a\n`, /^f:7: kind is required/],
  ["a: &a [*a]", /^f: its aliases expand it/],
  [
    Array.from({ length: 40 }, (_, i) => `k${i}: &k${i} ${i ? `[*k${i - 1}, *k${i - 1}]` : "x"}`).join("\n"),
    /^f: its aliases expand it/,
  ],
  ["[".repeat(100_000), /^f:1: not valid YAML: nesting/],
  ["- a", /^f:1: expected a Kubernetes object/],
])("mistake %# is placed", ([text, message]) => {
  expect(() => parseObjects(text, "f")).toThrow(message);
});

test("scalars, anchors and merge keys are read as kubectl reads them", () => {
  const text = `${yaml}a: &a {mode: 0644, ssd: yes, size: 1e3, tag: 1.2.3}\nb: {<<: *a, ssd: "no"}`;
  expect(parseObjects(text, "f")[0].value).toMatchObject({
    a: { ssd: true },
    b: { mode: 420, ssd: "no", size: 1000, tag: "1.2.3" },
  });
});

test("what is written is read back the same", () => {
  const value = { ...node, words: ["on", "y", "0644", "1e3", "null", "a: b", "x\ny"] };
  expect(parseObjects(formatYaml([value, value]), "f").map((each) => each.value)).toEqual([value, value]);
});
