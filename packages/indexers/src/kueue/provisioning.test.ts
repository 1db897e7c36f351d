import { ClusterRoleBinding } from "@kubeloom/api/core";
import { ProvisioningRequestV1beta1 } from "@kubeloom/api/kueue";
import { connect } from "@kubeloom/client";
import { eventually, installCrds, startControlPlane } from "@kubeloom/testing";
import { readFile, writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { createStore } from "../index.ts";
import { indexProvisioning, supportsProvisioningRequest } from "../kueue.ts";

test("one call leads from a config to its checks, Workloads and requests", () => {
  const { checks, workloads, requests } = indexProvisioning(createStore);
  const apiVersion = "kueue.x-k8s.io/v1beta2";
  const parameters = { apiGroup: "kueue.x-k8s.io", kind: "ProvisioningRequestConfig", name: "config" };
  const check = (name, controllerName) => ({
    apiVersion,
    kind: "AdmissionCheck",
    metadata: { name },
    spec: { controllerName, parameters },
  });
  checks.set(check("ours", "kueue.x-k8s.io/provisioning-request"));
  checks.set(check("foreign", "example.com/other"));
  workloads.set({
    apiVersion,
    kind: "Workload",
    metadata: { namespace: "a", name: "job" },
    status: { admissionChecks: [{ name: "ours" }] },
  });
  for (const namespace of ["a", "b"]) {
    const metadata = { namespace, name: `in-${namespace}`, ownerReferences: [{ name: "job" }] };
    requests.set({ apiVersion: "autoscaling.x-k8s.io/v1", kind: "ProvisioningRequest", metadata });
  }

  const names = (objects) => objects.map(({ metadata }) => metadata.name);
  expect(names(checks.by("spec.provisioningRequestConfig", "config"))).toEqual(["ours"]);
  expect(names(workloads.by("status.admissionChecks", "ours"))).toEqual(["job"]);
  expect(names(requests.by("metadata.ownedByWorkload", "job", { namespace: "a" }))).toEqual(["in-a"]);
});

test("support is false only while ProvisioningRequest is not served", async () => {
  await using plane = await startControlPlane();
  using client = await connect(plane);
  expect(await supportsProvisioningRequest(client)).toBe(false);
  await installCrds(plane.access, { resources: [ProvisioningRequestV1beta1] });
  expect(await supportsProvisioningRequest(client)).toBe(true);

  const config = JSON.parse(await readFile(plane.kubeconfig, "utf8"));
  config.users[0].user.as = "nobody";
  await writeFile(plane.kubeconfig, JSON.stringify(config));
  using nobody = await connect(plane);
  await client.delete(ClusterRoleBinding, { name: "system:discovery" });
  await eventually(() =>
    expect(supportsProvisioningRequest(nobody)).rejects.toMatchObject({ reason: "Forbidden" }),
  );
});
