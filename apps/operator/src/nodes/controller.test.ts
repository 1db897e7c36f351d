import { randomUUID } from "node:crypto";
import { findCondition } from "@kubeloom/api";
import { MachinePool } from "@kubeloom/api/cluster-api";
import { CustomResourceDefinition, Node } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { ownershipAnnotation } from "@kubeloom/node-manager";
import { createOperator } from "@kubeloom/runtime";
import { createUser, installCrds, startControlPlane } from "@kubeloom/testing";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { createFleetOperator, NodePolicy, nodePolicyProblems } from "../index.ts";
import { addNodesController } from "./controller.ts";

let plane, client, operator, stopOperator;
const quiet = { debug() {}, info() {}, warn() {}, error() {}, child: () => quiet };

beforeAll(async () => {
  plane = await startControlPlane({ resources: [NodePolicy] });
  client = await connect(plane);
  operator = createFleetOperator({ client, controllers: ["nodes"], logger: quiet });
  const stop = new AbortController();
  const running = operator.run({ signal: stop.signal });
  stopOperator = () => (stop.abort(), running);
  return async () => {
    await stopOperator();
    await plane.stop();
  };
});

const createNode = (name, labels, providerID) =>
  client.create(Node, { metadata: { name, labels }, spec: { providerID } });
const createPolicy = (name, spec) => client.create(NodePolicy, { metadata: { name }, spec });
const merge = (resource, name, body) => client.patch(resource, { name }, { type: "merge", body });
const inGroup = (group) => ({ nodeSelector: { matchLabels: { group } } });

async function settled(resource, name) {
  await operator.settled();
  return client.get(resource, { name });
}
const labelsOf = async (name) => (await settled(Node, name)).metadata.labels;
async function statusOf(name) {
  const { status } = await settled(NodePolicy, name);
  return { ...status, ...findCondition(status.conditions, "Ready") };
}

test("labels follow the policy and the node, and only the policy's own are removed", async () => {
  await createNode("a1", { group: "a", same: "x" });
  await createNode("a2", { group: "a" });
  await createPolicy("a", { ...inGroup("a"), labels: { one: "1", two: "2", same: "x" } });
  expect(await statusOf("a")).toMatchObject({ matchingNodes: 2, failed: { count: 0 }, status: "True" });

  await merge(Node, "a1", { metadata: { labels: { one: "edited", hand: "y" } } });
  await merge(NodePolicy, "a", { spec: { labels: { two: null } } });
  await merge(Node, "a2", { metadata: { labels: { group: "none" } } });
  expect(await labelsOf("a1")).toEqual({ group: "a", same: "x", hand: "y", one: "1" });
  expect(await labelsOf("a2")).toEqual({ group: "none" });

  await client.delete(NodePolicy, { name: "a" });
  expect(await settled(NodePolicy, "a")).toBeUndefined();
  const { metadata } = await settled(Node, "a1");
  expect([metadata.labels, metadata.annotations]).toEqual([{ group: "a", same: "x", hand: "y" }, undefined]);
});

test("annotations and taints are owned as labels are", async () => {
  const taint = (key, value) => ({ key, value, effect: "NoSchedule" });
  const stateOf = async (name) => {
    const { metadata, spec } = await settled(Node, name);
    const { [ownershipAnnotation]: _, ...annotations } = metadata.annotations;
    return { annotations, taints: spec.taints };
  };
  const byHand = { annotations: { hand: "1" }, taints: [taint("hand", "1")] };
  await createNode("g1", { group: "g" });
  await merge(Node, "g1", { metadata: { annotations: byHand.annotations }, spec: { taints: byHand.taints } });
  await createPolicy("g", {
    ...inGroup("g"),
    annotations: { note: "a b", hand: "2" },
    taints: [taint("gpu"), taint("hand", "2")],
  });
  const applied = { annotations: { hand: "1", note: "a b" }, taints: [...byHand.taints, taint("gpu")] };
  expect(await stateOf("g1")).toEqual(applied);
  expect((await statusOf("g")).message).toBe(
    "g1: annotation hand is set by someone else; taint hand:NoSchedule=1 is set by someone else",
  );

  await merge(Node, "g1", { spec: { taints: byHand.taints } });
  expect(await stateOf("g1")).toEqual(applied);
  await client.delete(NodePolicy, { name: "g" });
  expect(await stateOf("g1")).toEqual(byHand);
});

test("a NoExecute taint is refused, by the server and by the controller's own check", async () => {
  const spec = { allNodes: true, taints: [{ key: "a", effect: "NoExecute" }] };
  await expect(createPolicy("evict", spec)).rejects.toThrow("spec.taints[0].effect");
  expect(nodePolicyProblems({ spec })).toMatchObject([{ field: "spec.taints[0]" }]);
});

test("of two policies that disagree, the holder keeps the key until it goes", async () => {
  await createNode("b1", { group: "b" });
  await createPolicy("b-first", { ...inGroup("b"), labels: { tier: "gold" } });
  const before = await settled(Node, "b1");
  await createPolicy("b-another", { ...inGroup("b"), labels: { tier: "tin" } });
  expect(await statusOf("b-another")).toMatchObject({
    reason: "Conflict",
    message: "b1: label tier=gold is held by NodePolicy b-first",
  });
  expect(await settled(Node, "b1")).toEqual(before);

  await client.delete(NodePolicy, { name: "b-first" });
  expect(await labelsOf("b1")).toEqual({ group: "b", tier: "tin" });
  expect(await statusOf("b-another")).toMatchObject({ reason: "Applied" });
});

test("a policy whose label contradicts its selector does not flap", async () => {
  await createNode("c1", { "kubernetes.io/os": "plan9" });
  const nodeSelector = { matchExpressions: [{ key: "team", operator: "DoesNotExist" }] };
  await createPolicy("c", { os: "plan9", nodeSelector, labels: { team: "unclaimed" } });
  expect(await labelsOf("c1")).toMatchObject({ team: "unclaimed" });
});

test.for([
  [{ nodeSelector: null }, "spec: needs os, nodeSelector or machinePool"],
  [{ nodeSelector: { matchLabels: null } }, "spec.nodeSelector: needs"],
  [{ allNodes: true }, "spec.allNodes"],
  [{ labels: { "not a key": "x" } }, 'spec.labels["not a key"]'],
  [{ annotations: { [ownershipAnnotation]: "{}" } }, "spec.annotations"],
  [{ taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoSchedule" }] }, "spec.taints[0]"],
])("the edit %j is reported and changes no node", async ([spec, message], { task }) => {
  const name = `d${task.id.replace(/\D/g, "")}`;
  await createNode(name, { group: name });
  await createPolicy(name, { ...inGroup(name), labels: { kept: "yes" } });
  await operator.settled();
  const before = await client.list(Node);
  await merge(NodePolicy, name, { spec });
  expect(await statusOf(name)).toMatchObject({
    reason: "Misconfigured",
    message: expect.stringContaining(`NodePolicy ${name} is invalid: ${message}`),
  });
  expect(await client.list(Node)).toEqual(before);
});

test("a node that fails is named, and the others are labelled", async () => {
  await client.create(Node, {
    metadata: {
      name: "e1",
      labels: { group: "e" },
      annotations: { [ownershipAnnotation]: '{"version":99}' },
    },
  });
  await createNode("e2", { group: "e" });
  await createPolicy("e", { ...inGroup("e"), labels: { x: "1" } });
  expect(await statusOf("e")).toMatchObject({
    reason: "NodesFailed",
    matchingNodes: 2,
    failed: { count: 1, items: [{ node: "e1" }] },
  });
  expect([await labelsOf("e1"), await labelsOf("e2")]).toEqual([{ group: "e" }, { group: "e", x: "1" }]);
  await createPolicy("e-unrelated", inGroup("nobody"));
  await operator.settled();
  await client.delete(NodePolicy, { name: "e-unrelated" });
  expect(await settled(NodePolicy, "e-unrelated")).toBeUndefined();
  await client.delete(Node, { name: "e1" });
  expect(await statusOf("e")).toMatchObject({ reason: "Applied" });
});

test("a pool matches by provider id alone, and its labels outlast the CRD", async () => {
  const ref = { namespace: "default", name: "gpu" };
  await createNode("member", undefined, "aws:///1");
  await createNode("leaver", undefined, "aws:///2");
  await createNode("namesake", undefined, "aws:///elsewhere");
  await createPolicy("f", { machinePool: ref, labels: { gpu: "yes" } });
  expect(await statusOf("f")).toMatchObject({ reason: "PoolsUnavailable" });

  await installCrds(plane.access, { resources: [MachinePool] });
  expect(await statusOf("f")).toMatchObject({ reason: "PoolNotFound" });
  const pool = await client.create(MachinePool, {
    metadata: ref,
    spec: { providerIDList: ["aws:///1", "aws:///2", "aws:///3"] },
  });
  await client.status.update(MachinePool, { ...pool, status: { nodeRefs: [{ name: "namesake" }] } });
  expect(await statusOf("f")).toMatchObject({
    matchingNodes: 2,
    missingProviderIDs: { items: ["aws:///3"] },
  });
  await createNode("twin", undefined, "aws:///1");
  expect(await statusOf("f")).toMatchObject({ matchingNodes: 1, failed: { count: 2 } });
  await client.delete(Node, { name: "twin" });
  expect(await statusOf("f")).toMatchObject({ matchingNodes: 2, failed: { count: 0 } });
  await client.patch(MachinePool, ref, { type: "merge", body: { spec: { providerIDList: ["aws:///1"] } } });
  expect([await labelsOf("leaver"), await labelsOf("namesake")]).toEqual([undefined, undefined]);

  await client.delete(CustomResourceDefinition, { name: "machinepools.cluster.x-k8s.io" });
  await expect.poll(() => operator.cache(MachinePool).status.state).toBe("not-served");
  expect(await statusOf("f")).toMatchObject({ reason: "PoolsUnavailable" });
  expect(await labelsOf("member")).toEqual({ gpu: "yes" });
});

// Last, since it takes the place of the operator that the other tests share.
test("with a nodeClient it manages another cluster's nodes, on the documented permissions", async () => {
  await stopOperator();
  await installCrds(plane.access, { resources: [MachinePool] });
  const allow = (group, resource, ...verbs) => ({ apiGroups: [group], resources: [resource], verbs });
  const connectWith = async (access, rules) => connect(await createUser(access, { rules }));
  const hub = await connectWith(plane.access, [
    allow("kubeloom.dev", "nodepolicies", "list", "watch", "patch"),
    allow("kubeloom.dev", "nodepolicies/status", "update"),
    allow("cluster.x-k8s.io", "machinepools", "list", "watch"),
    allow("", "events", "create", "patch"),
  ]);
  const nodeClient = await connectWith(inject("plane"), [
    allow("", "nodes", "get", "list", "watch", "patch"),
  ]);
  const remote = createOperator({ name: "remote", client: hub, logger: quiet });
  addNodesController(remote, { nodeClient });
  const stop = new AbortController();
  const running = remote.run({ signal: stop.signal });
  onTestFinished(() => (stop.abort(), running));

  const name = randomUUID();
  const node = { metadata: { name }, spec: { providerID: `test:///${name}` } };
  const machinePool = { namespace: "default", name: "workload" };
  using workload = await connect(inject("plane"));
  await Promise.all([workload.create(Node, node), client.create(Node, node)]);
  await client.create(MachinePool, {
    metadata: machinePool,
    spec: { providerIDList: [node.spec.providerID] },
  });
  await createPolicy("h", { machinePool, labels: { reached: "yes" } });
  const labelsIn = async (cluster) => (await cluster.get(Node, { name })).metadata.labels;
  await expect.poll(() => labelsIn(workload)).toEqual({ reached: "yes" });
  await expect.poll(async () => (await client.get(NodePolicy, { name: "h" })).status?.matchingNodes).toBe(1);
  expect(await labelsIn(client)).toBeUndefined();

  await client.delete(NodePolicy, { name: "h" });
  await expect.poll(() => client.get(NodePolicy, { name: "h" })).toBeUndefined();
  expect(await labelsIn(workload)).toBeUndefined();
});
