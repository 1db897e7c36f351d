import { randomUUID } from "node:crypto";
import { Node } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { expect, inject, test } from "vitest";
import { createNodeManager, isReady } from "./index.ts";
import { createNodes as create, interfering, outcomes } from "./testing.ts";

const client = await connect(inject("plane"));
const manager = createNodeManager(client);

const createNodes = (count, labels) => create(client, count, labels);
const labelsOf = async (node) => (await manager.get(node)).metadata.labels;
const names = (nodes) => nodes.map(({ metadata }) => metadata.name);
const makeReady = ({ metadata }) =>
  client.status.patch(Node, metadata, {
    type: "merge",
    body: { status: { conditions: [{ type: "Ready", status: "True" }] } },
  });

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

test("a node must meet every criterion of a query", async () => {
  const labels = { test: randomUUID() };
  const [arm, amd] = await Promise.all(
    ["arm64", "amd64"].map((arch) =>
      client.create(Node, {
        metadata: { name: randomUUID(), labels: { ...labels, "kubernetes.io/arch": arch } },
        spec: { providerID: `test:///${arch}` },
      }),
    ),
  );
  await makeReady(amd);
  const find = async (query) => names(await manager.find({ labels: { matchLabels: labels }, ...query }));
  expect(await find({ arch: "arm64" })).toEqual(names([arm]));
  expect(await find({ ready: true })).toEqual(names([amd]));
  expect(await find({ ready: false })).toEqual(names([arm]));
  expect(await find({ providerID: "test:///amd64" })).toEqual(names([amd]));
  expect(await find({ names: [...names([amd, arm]), "absent"], arch: "amd64" })).toEqual(names([amd]));
});

test("an empty or missing selection never means all nodes", async () => {
  await createNodes(1);
  for (const query of [{}, { labels: "" }, { labels: {} }, { os: undefined }, { fields: {} }]) {
    await expect(manager.find(query)).rejects.toThrow("is empty");
  }
  expect(await manager.find({ names: [] })).toEqual([]);
  expect(await manager.findMetadata({ all: true })).not.toEqual([]);
  await expect(manager.findMetadata({ all: true, ready: false })).rejects.toThrow("need find");
  expect(await manager.cordon([])).toEqual({ ok: true, results: [] });
  await expect(manager.drain(undefined)).rejects.toThrow("must be a list of nodes");
  await expect(manager.cordon([undefined])).rejects.toThrow("must be a list of nodes");
});

test("waitFor follows the nodes until all meet the condition, and names those that are late", async () => {
  const [first, second] = await createNodes(2);
  await makeReady(first);
  const changes = [];
  const whenReady = (node) => {
    if (changes.length === 0) changes.push(makeReady(second));
    return isReady(node);
  };
  expect(names(await manager.waitFor([second, first], whenReady))).toEqual(names([second, first]));
  await Promise.all(changes);
  await expect(manager.waitFor(["absent"], isReady, { timeoutMs: 50 })).rejects.toMatchObject({
    reason: "Timeout",
    message: expect.stringContaining("not met by absent"),
  });
});

test("a result says changed or unchanged only when that is known", async () => {
  const [stale] = await createNodes(1, { a: "1" });
  const outcome = async (...args) => outcomes(await manager.addLabels(...args))[0];
  await makeReady(stale);
  expect(await outcome([stale], { a: "1" })).toBe("applied");
  expect(await outcome(names([stale]), { a: "1" })).toBe("applied");
  expect(await outcome([stale], { a: "1" }, { exact: true })).toBe("unchanged");
  expect(await outcome([await manager.get(stale)], { b: "1" })).toBe("changed");
  expect(await outcome([stale], { b: "1" }, { exact: true })).toBe("unchanged");
  expect(await outcome(names([stale]), { b: "2" }, { exact: true })).toBe("changed");
});

test("without overwrite, a value that another writer has just set stays", async () => {
  const [node] = await createNodes(1);
  const raced = createNodeManager(
    interfering(client, "patch", () => manager.addLabels([node], { a: "theirs" })),
  );
  await expect(raced.addLabels([node], { a: "ours", b: "1" }, { overwrite: false })).rejects.toThrow(
    'a is already "theirs"',
  );
  expect(await labelsOf(node)).toEqual({ a: "theirs" });
});

test("annotations take any text, and are checked before any write", async () => {
  const [node] = await createNodes(1);
  const annotations = { "Example.com/Note": "a = b,\n{c}", constructor: "" };
  await manager.addAnnotations([node], { ...annotations, gone: "x" }, { overwrite: false });
  await manager.removeAnnotations([node], ["gone"]);
  await expect(manager.addAnnotations([node], { big: "é".repeat(131_072) })).rejects.toThrow("is invalid");
  await expect(manager.changeAnnotations([node], { set: { a: "" }, remove: ["a"] })).rejects.toThrow("both");
  expect((await manager.get(node)).metadata.annotations).toEqual(annotations);
});

test("cordon and uncordon write only what differs", async () => {
  const nodes = await createNodes(2);
  await manager.cordon([nodes[0]]);
  expect(outcomes(await manager.cordon(nodes))).toEqual(["unchanged", "changed"]);
  expect(outcomes(await manager.uncordon(nodes))).toEqual(["changed", "changed"]);
  expect((await manager.get(nodes[0])).spec.unschedulable).toBeUndefined();
});

test.for([true, "client"])("a dry run (%s) tells what would change, and changes nothing", async (dryRun) => {
  const [node] = await createNodes(1, { a: "1" });
  const selection = names([node]);
  const reports = [
    await manager.addLabels(selection, { a: "1" }, { dryRun }),
    await manager.addLabels(selection, { a: "2" }, { dryRun }),
    await manager.addTaints(selection, [{ key: "a", effect: "NoSchedule" }], { dryRun }),
    await manager.cordon(selection, { dryRun }),
  ];
  expect(reports.flatMap(outcomes)).toEqual(["unchanged", "changed", "changed", "changed"]);
  expect(await manager.get(node)).toEqual(node);
});
