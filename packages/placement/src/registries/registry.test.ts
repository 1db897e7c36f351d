import { expect, test } from "vitest";
import { clusterApi, clusternet, clusterProfile, ocm, registriesNamed } from "../index.ts";

const metadata = { namespace: "fleet", name: "a", uid: "1" };
const reports = (type) => ({ conditions: [{ type, status: "True" }] });

test.for([
  {
    registry: clusternet,
    object: {
      spec: { clusterId: "id", taints: [{ key: "k", effect: "NoSchedule" }] },
      status: { ...reports("Ready"), k8sVersion: "v1" },
    },
    read: { ready: "True", uid: "id", version: "v1", taints: [{ key: "k", effect: "NoSelectIfNew" }] },
  },
  {
    registry: ocm,
    object: { status: { ...reports("Ready"), clusterClaims: [{ name: "region", value: "eu" }] } },
    read: { ready: "Unknown", uid: "1", claims: { region: "eu" } },
  },
  {
    registry: clusterApi,
    object: {
      apiVersion: "cluster.x-k8s.io/v1beta2",
      spec: { controlPlaneEndpoint: { host: "::1", port: 6443 } },
      status: reports("Available"),
    },
    read: { ready: "True", endpoint: "https://[::1]:6443" },
  },
  {
    registry: clusterApi,
    object: { apiVersion: "cluster.x-k8s.io/v1beta1", status: reports("Ready") },
    read: { ready: "True" },
  },
  {
    registry: clusterProfile,
    object: { status: { ...reports("ControlPlaneHealthy"), properties: [{ name: "region", value: "eu" }] } },
    read: { ready: "True", claims: { region: "eu" } },
  },
])("$registry.name is read into the one shape", ({ registry, object, read }) => {
  expect(registry.toCluster({ metadata, ...object })).toMatchObject({
    registry: registry.name,
    name: "a",
    ...read,
  });
});

test("registries are found by name", () => {
  expect(registriesNamed(["cluster-api", "ocm"])).toEqual([ocm, clusterApi]);
  expect(() => registriesNamed(["capi"])).toThrow(
    '"capi" is not one of clusternet, ocm, cluster-api, cluster-profile',
  );
});
