import { randomUUID } from "node:crypto";
import { Node } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { beforeEach, expect, inject, test } from "vitest";
import { createNodeManager } from "./index.ts";
import { createSite, outcomes } from "./testing.ts";

const client = await connect(inject("plane"));
const manager = createNodeManager(client);

let job;
beforeEach(() => {
  job = { id: randomUUID(), gracePeriodSeconds: 0, onFailure: "return" };
});
const fail = () => Promise.reject(new Error("no boot"));
const cordons = async (names) =>
  (await manager.find({ names })).map(({ spec }) => spec.unschedulable ?? false);

test("each node is drained for its step, and only one that was cordoned beforehand stays so", async () => {
  const { nodes, addPod, podNames } = await createSite(client, 3);
  await addPod("web");
  await manager.cordon([nodes[2]]);
  const seen = [];
  const step = async () => seen.push([await cordons(nodes), await podNames()]);
  expect(outcomes(await manager.maintain(nodes, step, job))).toEqual(["changed", "changed", "changed"]);
  expect(seen).toEqual([
    [[true, false, true], []],
    [[false, true, true], []],
    [[false, false, true], []],
  ]);
  expect(await cordons(nodes)).toEqual([false, false, true]);
});

test("at most `concurrency` nodes are out of service", async () => {
  const { nodes } = await createSite(client, 4);
  const begun = [];
  const counts = [];
  async function step(node) {
    const pair = Math.ceil(begun.push(node) / 2);
    await expect.poll(() => begun.length).toBeGreaterThanOrEqual(pair * 2);
    const all = await client.list(Node);
    counts.push(
      all.filter(({ metadata, spec }) => nodes.includes(metadata.name) && spec.unschedulable).length,
    );
  }
  expect(await manager.maintain(nodes, step, { ...job, concurrency: 2 })).toMatchObject({ ok: true });
  expect(Math.max(...counts)).toBe(2);
});

test("the first failure stops the job, and no other job can take that node", async () => {
  const { nodes } = await createSite(client, 3);
  const step = (node) => node === nodes[1] && fail();
  await expect(manager.maintain(nodes, step, { id: job.id })).rejects.toThrow(
    `1 of 3 nodes failed, 1 not tried; ${nodes[1]}: no boot`,
  );
  expect(await cordons(nodes)).toEqual([false, true, false]);
  const { results } = await manager.maintain([nodes[1]], () => {}, { ...job, id: "other" });
  expect(results).toMatchObject([{ error: { reason: "UnderMaintenance" } }]);
});

test("a run after a kill takes up the node that was left, skips those done, and uncordons", async () => {
  const { nodes } = await createSite(client, 3);
  // A step that never returns leaves what a killed process would.
  await new Promise((killed) => {
    void manager.maintain(nodes, (node) => node === nodes[1] && new Promise(() => killed()), job);
  });
  const steps = [];
  const report = await manager.maintain(nodes.toReversed(), (node) => steps.push(node), job);
  expect(outcomes(report)).toEqual(["changed", "changed", "unchanged"]);
  expect(steps).toEqual([nodes[1], nodes[2]]);
  expect(await cordons(nodes)).toEqual([false, false, false]);
});

test("a run whose selection has lost the node that was left cordoned is refused", async () => {
  const { nodes } = await createSite(client, 2);
  await manager.maintain(nodes, fail, job);
  for (const rest of [[nodes[1]], []]) {
    await expect(manager.maintain(rest, () => {}, job)).rejects.toThrow(`has left ${nodes[0]} cordoned`);
  }
  expect(await cordons(nodes)).toEqual([true, false]);
  await manager.edit([nodes[0]], () => ({ spec: { unschedulable: false } }));
  expect(outcomes(await manager.maintain([nodes[1]], () => {}, job))).toEqual(["changed"]);
});

test("a cordon that someone has set since the last run stays", async () => {
  const { nodes } = await createSite(client, 2);
  await manager.maintain(nodes, fail, { ...job, concurrency: 2 });
  const byOtherTool = (node, unschedulable) => manager.edit([node], () => ({ spec: { unschedulable } }));
  await manager.uncordon([nodes[0]]);
  await byOtherTool(nodes[0], true);
  await byOtherTool(nodes[1], false);
  await manager.cordon([nodes[1]]);
  expect(outcomes(await manager.maintain(nodes, () => {}, job))).toEqual(["changed", "changed"]);
  expect(await cordons(nodes)).toEqual([true, true]);
});

test("a dry run takes no step, and a step may delete its node", async () => {
  const { nodes } = await createSite(client);
  const before = await manager.get(nodes[0]);
  const retire = (name) => client.delete(Node, { name });
  expect(outcomes(await manager.maintain(nodes, retire, { ...job, dryRun: true }))).toEqual(["changed"]);
  expect(await manager.get(nodes[0])).toEqual(before);
  expect(outcomes(await manager.maintain(nodes, retire, job))).toEqual(["changed"]);
});
