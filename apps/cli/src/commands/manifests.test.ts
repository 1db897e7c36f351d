import { defineResource, typed } from "@kubeloom/api";
import { Deployment, Event, Lease, Namespace, Node, Pod, Secret } from "@kubeloom/api/core";
import {
  ManagedClusterSet,
  ManagedClusterSetBinding,
  Placement,
  PlacementDecision,
  PlacementRule,
} from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { controllerNames, FleetReport, NodePolicy } from "@kubeloom/operator";
import { hubResources } from "@kubeloom/placement";
import { accessAs, installCrds, startControlPlane } from "@kubeloom/testing";
import { expect, onTestFinished, test } from "vitest";
import { customKinds, readFleet, storeFleet } from "../demo/fleet.ts";
import { parseObjects, startCli } from "../testing.ts";

const namespace = "kubeloom-system";

async function manifests(...flags) {
  return parseObjects((await startCli(["manifests", ...flags]).done).stdout, "manifests").map(
    ({ value }) => value,
  );
}

function resourceOf({ apiVersion, kind, metadata }) {
  const scope = metadata.namespace ? "Namespaced" : "Cluster";
  return defineResource({ apiVersion, kind, plural: `${kind.toLowerCase()}s`, scope, schema: typed() });
}

test(
  "every controller runs with the printed ServiceAccount's token and nothing more",
  { timeout: 240_000 },
  async () => {
    const foreign = [...new Set([...customKinds, Placement, ...hubResources])].filter(
      ({ group }) => group !== "kubeloom.dev",
    );
    const apiServerFlags = ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"];
    await using plane = await startControlPlane({ resources: foreign, apiServerFlags });
    using admin = await connect(plane);
    const objects = await manifests("--controllers", controllerNames.join());
    await installCrds(plane.access, {
      crds: objects.filter(({ kind }) => kind === "CustomResourceDefinition"),
    });
    for (const object of objects)
      await admin.apply(resourceOf(object), object, { fieldValidation: "Strict" });

    // The restricted Pod Security Standard admits its pods.
    const { spec } = await admin.get(Deployment, { namespace, name: "kubeloom" });
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await admin.create(Namespace, { metadata: { name: "restricted", labels } });
    await admin.create(
      Pod,
      { metadata: { namespace: "restricted", name: "a" }, spec: spec.template.spec },
      { dryRun: true },
    );

    const account = await accessAs(plane.access, { namespace, name: spec.template.spec.serviceAccountName });
    using limited = await connect(account);
    await expect(limited.list(Secret)).rejects.toMatchObject({ reason: "Forbidden" });

    const [{ args, readinessProbe, livenessProbe }] = spec.template.spec.containers;
    const outsideAPod = [
      "--kubeconfig",
      account.kubeconfig,
      "--leader-elect-resource-namespace",
      namespace,
      "--http-address=127.0.0.1:0",
    ];
    const replicas = Array.from({ length: spec.replicas }, () => startCli([...args, ...outsideAPod]));
    onTestFinished(() => replicas.forEach(({ child }) => child.kill()));
    await storeFleet(admin, await readFleet("apps/cli/fleet"), new AbortController().signal);
    await admin.create(ManagedClusterSet, {
      metadata: { name: "all" },
      spec: { clusterSelector: { selectorType: "LabelSelector", labelSelector: {} } },
    });
    await admin.create(ManagedClusterSetBinding, {
      metadata: { namespace: "shop", name: "all" },
      spec: { clusterSet: "all" },
    });
    await admin.create(Placement, {
      metadata: { namespace: "shop", name: "web" },
      spec: { numberOfClusters: 1 },
    });
    const annotations = { "open-cluster-management.io/user-identity": btoa("nobody") };
    await admin.create(PlacementRule, {
      metadata: { namespace: "shop", name: "checked", annotations },
      spec: {},
    });

    const decided = async (name) =>
      (await admin.get(PlacementDecision, { namespace: "shop", name }))?.status?.decisions.length;
    const labelsOf = async (name) => (await admin.get(Node, { name })).metadata.labels;
    await expect.poll(() => decided("web-decision-1")).toBe(1);
    await expect.poll(() => decided("checkout-decision-1")).toBe(2);
    await expect
      .poll(async () => (await admin.get(PlacementRule, { namespace: "shop", name: "checked" })).status)
      .toEqual({ decisions: [] });
    await expect
      .poll(async () => (await admin.get(FleetReport, { name: "fleet" })).status?.conditions[0].reason)
      .toBe("Complete");
    await expect.poll(() => labelsOf("gpu-1")).toHaveProperty(["example.com/accelerator"]);
    await expect.poll(async () => (await admin.list(Event, { namespace: "shop" })).length).toBeGreaterThan(0);

    for (const { output } of replicas) {
      await expect.poll(() => output.stderr).toMatch(/http:\/\/127.0.0.1:\d+/);
      const [url] = /http:\/\/127.0.0.1:\d+/.exec(output.stderr);
      for (const probe of [readinessProbe, livenessProbe])
        await expect.poll(async () => (await fetch(url + probe.httpGet.path)).status).toBe(200);
    }

    // Taking things back needs further verbs.
    await admin.delete(NodePolicy, { name: "gpu" });
    await admin.patch(
      PlacementRule,
      { namespace: "shop", name: "checkout" },
      { type: "merge", body: { spec: { clusterReplicas: 0 } } },
    );
    await expect.poll(() => admin.get(NodePolicy, { name: "gpu" })).toBeUndefined();
    await expect.poll(() => decided("checkout-decision-1")).toBeUndefined();

    expect((await admin.get(Lease, { namespace, name: "kubeloom" })).spec.holderIdentity).toBeTruthy();
    for (const { child } of replicas) child.kill("SIGTERM");
    for (const { code, stderr } of await Promise.all(replicas.map(({ done }) => done))) {
      expect(code).toBe(0);
      expect(stderr).not.toMatch(/forbidden/i);
    }
  },
);

test("the default controllers get no rights to a hub's kinds", async () => {
  const { rules } = (await manifests()).find(({ kind }) => kind === "ClusterRole");
  const written = rules.filter(({ verbs }) => verbs.some((verb) => !["get", "list", "watch"].includes(verb)));
  expect(written.flatMap(({ resources }) => resources)).toEqual([
    "events",
    "nodes",
    "fleetreports/status",
    "nodepolicies",
    "nodepolicies/status",
  ]);
  expect(JSON.stringify(rules)).not.toContain("open-cluster-management");
});
