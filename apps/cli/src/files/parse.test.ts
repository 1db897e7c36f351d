import { expect, test } from "vitest";
import { parseObjects } from "./parse.ts";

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
  [`${yaml}${yaml}`, /^f:6: not valid YAML: Map keys must be unique/],
  [`${yaml}---\nname: a\n`, /^f:7: kind is required/],
  ["- a", /^f:1: expected a Kubernetes object/],
])("mistake %# is placed", ([text, message]) => {
  expect(() => parseObjects(text, "f")).toThrow(message);
});
