import { randomUUID } from "node:crypto";
import { Node } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { expect, inject, test } from "vitest";
import { createNodeManager } from "./index.ts";

const client = await connect(inject("plane"));
const manager = createNodeManager(client);

const createNodes = (count, labels) =>
  Promise.all(
    Array.from({ length: count }, () => client.create(Node, { metadata: { name: randomUUID(), labels } })),
  );
const labelsOf = async (node) => (await manager.get(node)).metadata.labels;
const outcomes = ({ results }) => results.map(({ outcome }) => outcome);

test("nodes are found by OS, and a missing one is undefined", async () => {
  const os = randomUUID();
  await Promise.all([createNodes(2, { "kubernetes.io/os": os }), createNodes(1)]);
  expect(await manager.withOS(os)).toHaveLength(2);
  await expect(manager.withOS("linux,a=b")).rejects.toThrow(/kubernetes.io\/os/);
  expect(await manager.get("absent")).toBeUndefined();
});

test("a stale copy does not hide a change, and removal leaves other labels", async () => {
  const [stale] = await createNodes(1, { a: "1" });
  expect(outcomes(await manager.addLabels([stale], { a: "1" }))).toEqual(["unchanged"]);
  await manager.addLabels([stale], { b: "2" });
  await manager.removeLabels([stale], ["a", "absent"]);
  expect(await labelsOf(stale)).toEqual({ b: "2" });
  await manager.addLabels([stale], { a: "1" });
  expect(await labelsOf(stale)).toEqual({ a: "1", b: "2" });
});

test("a failed node does not stop the others, and cannot be overlooked", async () => {
  const [node] = await createNodes(1);
  const error = await manager
    .addLabels(["absent", node], { a: "1" }, { concurrency: 1 })
    .catch((thrown) => thrown);
  expect(error.message).toMatch(/1 of 2 nodes failed; absent: /);
  expect(error.report.results).toMatchObject([{ error: { reason: "NotFound" } }, { outcome: "changed" }]);
  expect(await labelsOf(node)).toEqual({ a: "1" });
});

test("an invalid label is refused before any write", async () => {
  const [node] = await createNodes(1);
  await expect(manager.addLabels([node], { fine: "1", team: "a b" })).rejects.toThrow('labels["team"]');
  await expect(manager.addLabels([node], { team: null })).rejects.toThrow('labels["team"]');
  expect(await labelsOf(node)).toBeUndefined();
});

test("each node costs one patch and no read, 32 at a time", async () => {
  const nodes = await createNodes(40);
  const seen = { calls: 0, inFlight: 0, most: 0 };
  const patchOnly = {
    patch(...args) {
      seen.calls++;
      seen.most = Math.max(seen.most, ++seen.inFlight);
      return client.patch(...args).finally(() => seen.inFlight--);
    },
  };
  await createNodeManager(patchOnly).addLabels(nodes, { a: "1" });
  expect(seen).toEqual({ calls: 40, inFlight: 0, most: 32 });
});

test("after an abort the remaining nodes are not tried", async () => {
  const nodes = await createNodes(3);
  const abort = new AbortController();
  const aborting = { patch: (...args) => client.patch(...args).finally(() => abort.abort()) };
  const options = { concurrency: 1, signal: abort.signal, onFailure: "return" };
  const report = await createNodeManager(aborting).addLabels(nodes, { a: "1" }, options);
  expect(outcomes(report)).toEqual(["changed", "not-tried", "not-tried"]);
  expect(await labelsOf(nodes[1])).toBeUndefined();
});

test("an edit of a stale copy is made again from the current node", async () => {
  const [stale] = await createNodes(1, { count: "1" });
  await manager.addLabels([stale], { count: "5" });
  await manager.edit([stale], ({ metadata }) => ({
    metadata: { labels: { count: String(Number(metadata.labels.count) + 1) } },
  }));
  expect(await labelsOf(stale)).toEqual({ count: "6" });
});
