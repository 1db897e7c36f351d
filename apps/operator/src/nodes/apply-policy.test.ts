import { randomUUID } from "node:crypto";
import { MachinePool } from "@kubeloom/api/cluster-api";
import { Node } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { createStore } from "@kubeloom/indexers";
import { machinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import { nodeIndexes } from "@kubeloom/indexers/core";
import { createNodeManager } from "@kubeloom/node-manager";
import { expect, inject, test } from "vitest";
import { applyPolicy } from "./apply-policy.ts";
import { ChangeLog } from "./change-log.ts";

test("a pool that goes during a run, as with its CRD, costs no node its labels", async ({ signal }) => {
  using client = await connect(inject("plane"));
  const manager = createNodeManager(client);
  const nodes = createStore(Node, { indexes: nodeIndexes });
  const pools = createStore(MachinePool, { indexes: machinePoolIndexes });
  const name = randomUUID();
  const providerID = `test:///${name}`;
  const machinePool = { namespace: "default", name: "gpu" };
  nodes.set(await client.create(Node, { metadata: { name }, spec: { providerID } }));
  pools.set({
    apiVersion: "cluster.x-k8s.io/v1beta2",
    kind: "MachinePool",
    metadata: machinePool,
    spec: { providerIDList: [providerID] },
  });
  const policy = { metadata: { name: "gpu" }, spec: { machinePool, labels: { gpu: "yes" } } };
  const context = { stores: { nodes, pools }, changes: new ChangeLog(), manager, signal };
  expect((await applyPolicy(policy, undefined, context)).matching.size).toBe(1);
  nodes.set(await manager.get(name));

  const edit = (...args) => (pools.delete(machinePool), manager.edit(...args));
  const { failed } = await applyPolicy(policy, undefined, { ...context, manager: { edit } });
  expect((await manager.get(name)).metadata.labels).toEqual({ gpu: "yes" });
  expect([...failed.keys()]).toEqual([name]);
});
