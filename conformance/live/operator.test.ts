import { controllerReference, keyOf } from "@kubeloom/api";
import { MachinePool, Provider } from "@kubeloom/api/cluster-api";
import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { Namespace, Node } from "@kubeloom/api/core";
import {
  AdmissionCheck,
  ProvisioningRequest,
  ProvisioningRequestConfig,
  Workload,
} from "@kubeloom/api/kueue";
import { ManagedCluster, PlacementRule } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { supportsProvisioningRequest } from "@kubeloom/indexers/kueue";
import { defineProvider } from "@kubeloom/inventory";
import { controllerNames, createFleetOperator, FleetReport, NodePolicy } from "@kubeloom/operator";
import { decidePlacementRule, listClusters } from "@kubeloom/placement";
import { startControlPlane } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { upstreamCrds, upstreamObjects } from "./upstream-files.ts";

let client, operator;
const strict = { fieldValidation: "Strict" };
const lastTransitionTime = "2027-01-01T00:00:00Z";
const condition = (type, status) => ({ type, status, reason: "Reported", message: "", lastTransitionTime });

async function create(resource, { status, ...object }) {
  const created = await client.create(resource, object, strict);
  return status ? client.status.update(resource, { ...created, status }, strict) : created;
}

beforeAll(async () => {
  const plane = await startControlPlane({ crds: upstreamCrds(), resources: [NodePolicy, FleetReport] });
  client = await connect({ kubeconfig: plane.kubeconfig });
  operator = createFleetOperator({ client, controllers: controllerNames });
  const stop = new AbortController();
  const running = operator.run({ signal: stop.signal });

  const ocmCluster = (name, local, available) =>
    create(ManagedCluster, {
      metadata: { name, labels: { name, "local-cluster": String(local) } },
      spec: { hubAcceptsClient: true },
      status: { conditions: [condition("ManagedClusterConditionAvailable", available)] },
    });
  await ocmCluster("local-cluster", true, "True");
  await ocmCluster("standby-hub", true, "False");
  await ocmCluster("remote", false, "True");
  await create(ClusternetCluster, {
    metadata: { namespace: "default", name: "tail" },
    spec: { clusterId: "0d6a9a4e-2f5b-4f55-9d0e-6f2f8c1b7a10", syncMode: "Push" },
    status: { conditions: [condition("Ready", "True")] },
  });

  return async () => {
    stop.abort();
    await running;
    await plane.stop();
  };
});

const knownResults = {
  "placementrule-available-clusters.yaml": ["local-cluster/local-cluster"],
  "placementrule-local-cluster.yaml": ["local-cluster/local-cluster", "standby-hub/standby-hub"],
  "placementrule-one-remote-cluster.yaml": ["remote/remote"],
  "placementrule-replicas-only.yaml": [
    "local-cluster/local-cluster",
    "remote/remote",
    "standby-hub/standby-hub",
    "default/tail",
  ],
};
const examples = upstreamObjects("examples").filter(({ object }) => object.kind === "PlacementRule");
const keys = (decisions = []) => decisions.map((entry) => `${entry.clusterNamespace}/${entry.clusterName}`);

test.for(examples.map((example, i) => ({ ...example, namespace: `example-${i}` })))(
  "the operator decides $file",
  async ({ file, object, namespace }) => {
    await create(Namespace, { metadata: { name: namespace } });
    const rule = await create(PlacementRule, { ...object, metadata: { ...object.metadata, namespace } });
    await operator.settled();

    // An example with no result listed above must agree with the offline function.
    const expected =
      knownResults[file] ?? keys(decidePlacementRule(rule, await listClusters(client)).decisions);
    expect(keys((await client.get(PlacementRule, rule.metadata)).status?.decisions)).toEqual(expected);
  },
);

test("a NodePolicy and a FleetReport read the real Cluster API and Kueue kinds", async () => {
  const namespace = "default";
  await create(Node, { metadata: { name: "gpu-1" }, spec: { providerID: "aws:///a/i-1" } });
  const pool = await create(MachinePool, {
    metadata: { namespace, name: "gpu" },
    spec: {
      clusterName: "hub",
      providerIDList: ["aws:///a/i-1", "aws:///a/i-2"],
      template: {
        spec: {
          clusterName: "hub",
          bootstrap: { dataSecretName: "join" },
          infrastructureRef: { apiGroup: "example.com", kind: "Pool", name: "gpu" },
        },
      },
    },
  });
  await create(
    Provider,
    defineProvider({ providerName: "cluster-api", type: "CoreProvider", version: "v1.14.0", namespace }),
  );
  const provisioningClassName = "example.com";
  await create(ProvisioningRequestConfig, { metadata: { name: "config" }, spec: { provisioningClassName } });
  await create(AdmissionCheck, {
    metadata: { name: "check" },
    spec: {
      controllerName: "kueue.x-k8s.io/provisioning-request",
      parameters: { apiGroup: "kueue.x-k8s.io", kind: "ProvisioningRequestConfig", name: "config" },
    },
  });
  const workload = await create(Workload, {
    metadata: { namespace, name: "job" },
    spec: { podSets: [{ name: "main", count: 1, template: { spec: { containers: [{ name: "main" }] } } }] },
    status: { admissionChecks: [{ name: "check", state: "Pending", message: "", lastTransitionTime }] },
  });
  await create(ProvisioningRequest, {
    metadata: { namespace, name: "job-1", ownerReferences: [controllerReference(workload)] },
    spec: { provisioningClassName, podSets: [{ count: 1, podTemplateRef: { name: "job" } }] },
  });
  await create(NodePolicy, {
    metadata: { name: "gpu" },
    spec: { machinePool: { namespace, name: "gpu" }, labels: { gpu: "yes" } },
  });
  await create(FleetReport, { metadata: { name: "fleet" } });
  await operator.settled();

  const only = (item) => ({ count: 1, items: [item] });
  expect(await supportsProvisioningRequest(client)).toBe(true);
  expect((await client.get(Node, { name: "gpu-1" })).metadata.labels).toEqual({ gpu: "yes" });
  expect((await client.get(FleetReport, { name: "fleet" })).status).toMatchObject({
    inventory: { groups: only({ core: "default/cluster-api", providers: only("default/cluster-api") }) },
    machinePools: {
      pools: only({
        name: keyOf(pool.metadata),
        nodes: only("gpu-1"),
        missingProviderIDs: only("aws:///a/i-2"),
      }),
    },
    provisioning: {
      configs: only({
        name: "config",
        checks: only({
          name: "check",
          workloads: only({ name: "default/job", state: "Pending", requests: only("job-1") }),
        }),
      }),
    },
  });
});
