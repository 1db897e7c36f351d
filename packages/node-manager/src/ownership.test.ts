import { expect, test } from "vitest";
import { ownershipAnnotation, planOwnedChange, readOwnership } from "./index.ts";

function nodeWith(labels, owners) {
  const record = {
    version: 1,
    owners: Object.fromEntries(Object.entries(owners).map(([name, held]) => [name, { labels: held }])),
  };
  return { metadata: { name: "n", labels, annotations: { [ownershipAnnotation]: JSON.stringify(record) } } };
}

const k1 = { k: "1" };
const k2 = { k: "2" };

test.for([
  { rule: "sets and records a free key", labels: {}, owners: {}, wanted: k1, edits: k1, after: ["me"] },
  { rule: "does nothing when all is in place", labels: k1, owners: { me: k1 }, wanted: k1 },
  { rule: "restores its own label", labels: k2, owners: { me: k1 }, wanted: k1, edits: k1, after: ["me"] },
  { rule: "does not adopt an equal label", labels: k1, owners: {}, wanted: k1 },
  { rule: "does not overwrite", labels: k2, owners: {}, wanted: k1, conflicts: [{ key: "k", value: "2" }] },
  {
    rule: "yields to the holder",
    labels: k2,
    owners: { you: k2 },
    wanted: k1,
    conflicts: [{ owner: "you" }],
  },
  {
    rule: "shares an agreed key",
    labels: k1,
    owners: { you: k1 },
    wanted: k1,
    edits: {},
    after: ["you", "me"],
  },
  { rule: "leaves a shared key", labels: k1, owners: { you: k1, me: k1 }, edits: {}, after: ["you"] },
  {
    rule: "removes only its own",
    labels: { k: "1", x: "1" },
    owners: { me: k1 },
    edits: { k: null },
    after: [],
  },
  { rule: "leaves a value that it did not set", labels: k2, owners: { me: k1 }, edits: {}, after: [] },
])("an owner $rule", ({ labels, owners, wanted, edits, after, conflicts = [] }) => {
  const change = planOwnedChange(nodeWith(labels, owners), "me", { labels: wanted });
  expect(change.patch?.metadata.labels).toEqual(edits);
  expect(change.patch && [...readOwnership(change.patch).keys()]).toEqual(after);
  expect(change.conflicts).toMatchObject(conflicts);
});

test.for(["{", '{"version":2,"owners":{}}', '{"version":1,"owners":{"a":{"labels":[]}}}'])(
  "the record %s is refused",
  (text) => {
    const node = { metadata: { name: "n", annotations: { [ownershipAnnotation]: text } } };
    expect(() => planOwnedChange(node, "me", {})).toThrow(/Node n is invalid: metadata.annotations/);
  },
);

test("taints are owned by key and effect, and those of others are passed on untouched", () => {
  const theirs = { key: "k", value: "x", effect: "NoExecute", timeAdded: "2026-01-01T00:00:00Z" };
  const ours = { key: "k", effect: "NoSchedule" };
  const node = { metadata: { name: "n" }, spec: { taints: [theirs] } };
  const { patch, conflicts } = planOwnedChange(node, "me", { taints: [ours, { ...theirs, value: "y" }] });
  expect(patch.spec.taints).toEqual([theirs, ours]);
  expect(conflicts).toEqual([{ section: "taints", key: "k:NoExecute", value: "x", owner: undefined }]);
  expect(planOwnedChange(patch, "me", { taints: [ours] }).patch).toBeUndefined();
  expect(planOwnedChange(patch, "me", {}).patch.spec.taints).toEqual([theirs]);
});
