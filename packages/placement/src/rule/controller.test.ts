import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { CustomResourceDefinition, Event } from "@kubeloom/api/core";
import { ManagedCluster, PlacementDecision, PlacementRuleV1alpha1 as PlacementRule } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { createUser, installCrds, startControlPlane, startFaultProxy } from "@kubeloom/testing";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { addPlacementRuleController } from "../controller.ts";
import { isRegistryReady, listClusters, waitForRegistry } from "../index.ts";
import { runObserved } from "../watch/testing.ts";

// These tests follow one hub, in order, from no registry to a removed one.
let plane, client, proxy, limited, run, operator;
const namespace = "default";
const allow = (group, resources, ...verbs) => ({ apiGroups: [group], resources, verbs });
const rules = [
  allow(PlacementRule.group, ["placementrules"], "list", "watch"),
  allow(PlacementRule.group, ["placementrules/status"], "patch"),
  allow(ClusternetCluster.group, ["managedclusters"], "list", "watch"),
  allow(ManagedCluster.group, ["managedclusters"], "list", "watch"),
  allow(ManagedCluster.group, ["placementdecisions"], "list", "watch", "create", "patch", "delete"),
  allow(ManagedCluster.group, ["placementdecisions/status"], "patch"),
  allow(
    "rbac.authorization.k8s.io",
    ["clusterroles", "clusterrolebindings", "roles", "rolebindings"],
    "list",
    "watch",
  ),
  allow("authorization.k8s.io", ["subjectaccessreviews"], "create"),
  allow("", ["events"], "create", "patch"),
];

beforeAll(async () => {
  plane = await startControlPlane({ resources: [PlacementRule] });
  client = await connect({ kubeconfig: plane.kubeconfig });
  proxy = await startFaultProxy(await createUser(plane.access, { rules }));
  limited = await connect({ kubeconfig: proxy.kubeconfig });
  run = runObserved(limited, addPlacementRuleController);
  ({ operator } = run);
  return async () => {
    await run.stop();
    await proxy.stop();
    await plane.stop();
  };
});

const createRule = (name, spec, annotations) =>
  client.create(PlacementRule, { metadata: { namespace, name, annotations }, spec });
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
  await expect.poll(() => eventsOf("all", "RegistryUnavailable")).toHaveLength(1);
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
  await expect
    .poll(() => eventsOf("one", "Misconfigured"))
    .toMatchObject([
      {
        type: "Warning",
        message: expect.stringContaining("spec.clusterSelector.matchExpressions[0].operator"),
      },
    ]);
});

test("a rule goes to the controller with its schedulerName", async () => {
  await createRule("foreign", { schedulerName: "other", clusterReplicas: 1 });
  expect(await picks("foreign")).toBeUndefined();
  const other = runObserved(client, (each) => addPlacementRuleController(each, { schedulerName: "other" }));
  onTestFinished(other.stop);
  await other.operator.settled();
  expect(await picks("foreign")).toEqual(["b/b"]);
  expect(new Set(other.passes)).toEqual(new Set(["default/foreign"]));
});

test("a change reschedules only the rules that read it", async () => {
  await createRule("ready", { clusterConditions: [{ type: "Ready", status: "True" }] });
  expect(await picks("ready")).toEqual([]);
  run.passes.length = 0;
  await setReady("b", "False", "a heartbeat");
  await operator.settled();
  expect(run.passes).toEqual([]);
  await setReady("b", "True");
  expect(await picks("ready")).toEqual(["b/b"]);
  expect(new Set(run.passes)).toEqual(new Set(["default/ready"]));
});

test("a rule's user limits it to what RBAC allows, and a failed review keeps the decisions", async () => {
  const mayGet = (...resourceNames) => [
    { ...allow(ManagedCluster.group, ["managedclusters"], "get"), resourceNames },
  ];
  const user = await createUser(plane.access, { rules: mayGet("b") });
  const as = (name) => ({ "open-cluster-management.io/user-identity": btoa(name) });
  await createRule("limited", {}, as(user.name));
  await createRule("no-shortcut", {}, as("system:serviceaccount:shop:admin"));
  expect(await picks("limited")).toEqual(["b/b"]);
  expect(await picks("no-shortcut")).toEqual([]);

  proxy.respond({ status: 403, when: ({ path }) => path.endsWith("subjectaccessreviews") });
  await user.setRules(mayGet("c"));
  await expect.poll(() => eventsOf("limited", "AccessReviewFailed")).not.toEqual([]);
  expect((await client.get(PlacementRule, { namespace, name: "limited" })).status.decisions).toMatchObject([
    { clusterName: "b" },
  ]);
  proxy.heal();
  await expect.poll(() => picks("limited")).toEqual(["c/c"]);
});

test("decisions are mirrored once PlacementDecisions are served, but never over another owner's", async () => {
  const mirrored = async (name) => {
    await operator.settled();
    const labels = `cluster.open-cluster-management.io/placementrule=${name}`;
    return (await client.list(PlacementDecision, { labels })).map(({ status }) =>
      status.decisions.map((each) => each.clusterName),
    );
  };
  await installCrds(plane.access, { resources: [PlacementDecision] });
  const owner = {
    apiVersion: PlacementDecision.apiVersion,
    kind: "Placement",
    name: "twin",
    uid: "1",
    controller: true,
  };
  await client.create(PlacementDecision, {
    metadata: { namespace, name: "twin-decision-1", ownerReferences: [owner] },
  });
  expect(await mirrored("all")).toEqual([["b", "c", "edge"]]);
  await createRule("twin", {});
  expect(await mirrored("twin")).toEqual([]);
  await expect.poll(() => eventsOf("twin", "NotMirrored")).toHaveLength(1);
  await setReady("b", "False");
  expect(await mirrored("ready")).toEqual([]);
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
