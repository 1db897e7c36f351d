import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { CustomResourceDefinition, Event } from "@kubeloom/api/core";
import { ManagedCluster, PlacementRule } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { createOperator } from "@kubeloom/runtime";
import { installCrds, startControlPlane } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { addPlacementRuleController } from "../controller.ts";
import { isRegistryReady, listClusters, waitForRegistry } from "../index.ts";

// These tests follow one hub, in order, from no registry to a removed one.
let plane, client, operator;
const namespace = "default";

beforeAll(async () => {
  plane = await startControlPlane({ resources: [PlacementRule] });
  client = await connect(plane);
  operator = createOperator({ name: "test", client });
  addPlacementRuleController(operator);
  const stop = new AbortController();
  const running = operator.run({ signal: stop.signal });
  return async () => {
    stop.abort();
    await running;
    await plane.stop();
  };
});

const createRule = (name, spec) => client.create(PlacementRule, { metadata: { namespace, name }, spec });
const editRule = (name, spec) =>
  client.patch(PlacementRule, { namespace, name }, { type: "merge", body: { spec } });
const setReady = (name, status, message = "") =>
  client.status.patch(
    ManagedCluster,
    { name },
    { type: "merge", body: { status: { conditions: [{ type: "Ready", status, message }] } } },
  );

async function picks(name) {
  await operator.settled();
  const { status } = await client.get(PlacementRule, { namespace, name });
  return status?.decisions?.map((entry) => `${entry.clusterNamespace}/${entry.clusterName}`);
}

const eventsOf = (name, reason) => client.list(Event, { fields: { "involvedObject.name": name, reason } });

test("the controller and waitForRegistry both wait for a registry", async () => {
  await createRule("all", {});
  expect(await picks("all")).toBeUndefined();
  expect(await eventsOf("all", "RegistryUnavailable")).toHaveLength(1);
  expect(await isRegistryReady(client)).toBe(false);
  await expect(listClusters(client)).rejects.toMatchObject({ reason: "NotServed" });
  await expect(waitForRegistry(client, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: "TimeoutError",
  });

  const waiting = waitForRegistry(client, { intervalMs: 20 });
  await installCrds(plane.access, { resources: [ManagedCluster, ClusternetCluster] });
  await waiting;
  for (const name of ["b", "c"]) await client.create(ManagedCluster, { metadata: { name } });
  await client.create(ClusternetCluster, { metadata: { namespace, name: "edge" } });
  expect(await picks("all")).toEqual(["b/b", "c/c", "default/edge"]);
});

test("a pick stays until it no longer qualifies", async () => {
  await setReady("c", "True");
  await createRule("one", { clusterReplicas: 1, clusterConditions: [{ type: "Ready", status: "True" }] });
  expect(await picks("one")).toEqual(["c/c"]);
  await setReady("b", "True");
  expect(await picks("one")).toEqual(["c/c"]);
  await setReady("c", "False");
  expect(await picks("one")).toEqual(["b/b"]);
});

test("a broken selector keeps the decisions and gets an Event", async () => {
  await editRule("one", { clusterSelector: { matchExpressions: [{ key: "env", operator: "Is" }] } });
  await setReady("b", "False");
  expect(await picks("one")).toEqual(["b/b"]);
  expect(await eventsOf("one", "Misconfigured")).toMatchObject([
    {
      type: "Warning",
      message: expect.stringContaining("spec.clusterSelector.matchExpressions[0].operator"),
    },
  ]);
});

test("another scheduler's rule is left alone", async () => {
  await createRule("foreign", { schedulerName: "other" });
  expect(await picks("foreign")).toBeUndefined();
});

test("a deleted cluster is dropped, but a deleted registry keeps the decisions", async () => {
  await client.delete(ManagedCluster, { name: "c" });
  expect(await picks("all")).toEqual(["b/b", "default/edge"]);
  await client.delete(CustomResourceDefinition, {
    name: "managedclusters.cluster.open-cluster-management.io",
  });
  await expect.poll(() => operator.cache(ManagedCluster).status.state).toBe("not-served");
  expect(await picks("all")).toEqual(["b/b", "default/edge"]);
});
