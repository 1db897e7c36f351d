import { Namespace } from "@kubeloom/api/core";
import {
  AddOnPlacementScore,
  ManagedCluster,
  ManagedClusterSet,
  ManagedClusterSetBinding,
  Placement,
  PlacementDecision,
  PlacementRule,
} from "@kubeloom/api/ocm";
import { ClusterProfile } from "@kubeloom/api/multicluster";
import { Cluster } from "@kubeloom/api/cluster-api";
import { connect } from "@kubeloom/client";
import {
  clusterApi,
  clusterProfile,
  convertPlacementRule,
  createHub,
  decidePlacement,
  hubResources,
  listClusters,
} from "@kubeloom/placement";
import { addPlacementController, addPlacementRuleController } from "@kubeloom/placement/controller";
import { startControlPlane } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { runObserved } from "../../packages/placement/src/watch/testing.ts";
import { upstreamCrds, upstreamObjects } from "./upstream-files.ts";

let client, operator;
const group = "cluster.open-cluster-management.io";
const strict = { fieldValidation: "Strict" };
const time = "2027-01-01T00:00:00Z";
const reports = (type, status) => ({
  conditions: [{ type, status, reason: "Reported", message: "", lastTransitionTime: time }],
});

async function create(resource, { status, ...object }) {
  const created = await client.create(resource, object, strict);
  return status ? client.status.update(resource, { ...created, status }, strict) : created;
}

async function addCluster(name, labels, { available = "True", gpus } = {}) {
  const taints =
    available === "True" ? [] : [{ key: `${group}/unavailable`, effect: "NoSelect", timeAdded: time }];
  await create(ManagedCluster, {
    metadata: { name, labels },
    spec: { hubAcceptsClient: true, taints },
    status: reports("ManagedClusterConditionAvailable", available),
  });
  if (gpus === undefined) return;
  await create(Namespace, { metadata: { name } });
  await create(AddOnPlacementScore, {
    metadata: { namespace: name, name: "resource-usage-score" },
    status: { scores: [{ name: "gpuClusterAvailable", value: gpus }] },
  });
}

beforeAll(async () => {
  const plane = await startControlPlane({
    crds: upstreamCrds(/open-cluster-management|clusterprofiles|x-k8s.io_clusters/),
  });
  client = await connect({ kubeconfig: plane.kubeconfig });
  const t4 = { accelerator: "nvidia-tesla-t4" };
  await addCluster("local-cluster", { "local-cluster": "true" });
  await addCluster("gpu-a", { ...t4, "local-cluster": "false" }, { gpus: 10 });
  await addCluster("gpu-b", t4, { available: "False", gpus: 70 });
  await addCluster("lab", { purpose: "test", [`${group}/clusterset`]: "default" });
  await create(ManagedClusterSet, { metadata: { name: "default" } });
  const clusterSelector = { selectorType: "LabelSelector", labelSelector: {} };
  await create(ManagedClusterSet, { metadata: { name: "global" }, spec: { clusterSelector } });

  const run = runObserved(client, (each) => {
    addPlacementController(each);
    addPlacementRuleController(each);
  });
  ({ operator } = run);
  return async () => {
    await run.stop();
    await plane.stop();
  };
});

async function listed(namespace, label) {
  await operator.settled();
  const decisions = await client.list(PlacementDecision, { namespace, labels: `${group}/${label}` });
  return decisions.flatMap(({ status }) => status.decisions.map(({ clusterName }) => clusterName));
}

const knownResults = {
  "placement-empty-spec.yaml": ["gpu-a", "lab", "local-cluster"],
  "placement-gpu-addon-score.yaml": ["gpu-b"],
  "placement-gpu-tolerations.yaml": ["gpu-a", "gpu-b"],
  "placement-local-cluster.yaml": ["local-cluster"],
  "placement-one-from-set.yaml": ["lab"],
};
const examples = upstreamObjects("examples").map((example, i) => ({ ...example, namespace: `example-${i}` }));
const ofKind = (kind) => examples.filter(({ object }) => object.kind === kind);

test("every example is of a kind that is run here", () => {
  expect(ofKind("Placement").length + ofKind("PlacementRule").length).toBe(examples.length);
});

test.for(ofKind("Placement"))(
  "the operator and the offline function agree on $file",
  async ({ file, object, namespace }) => {
    await create(Namespace, { metadata: { name: namespace } });
    for (const name of ["default", "global"]) {
      await create(ManagedClusterSetBinding, { metadata: { namespace, name }, spec: { clusterSet: name } });
    }
    await operator.settled();
    const manifest = { ...object, metadata: { ...object.metadata, namespace } };
    const hub = createHub((await Promise.all(hubResources.map((resource) => client.list(resource)))).flat());
    const offline = decidePlacement(manifest, hub);
    const expected = offline.selected.map(({ name }) => name).sort();
    expect(expected).toEqual(knownResults[file] ?? expected);

    await create(Placement, manifest);
    expect((await listed(namespace, "placement")).sort()).toEqual(expected);
    expect((await client.get(Placement, manifest.metadata)).status).toMatchObject({
      numberOfSelectedClusters: expected.length,
      conditions: [{ type: "PlacementMisconfigured", status: "False" }, offline.satisfied],
    });
  },
);

test.for(ofKind("PlacementRule"))(
  "$file is mirrored, and converts to a Placement that selects the same",
  async ({ object, namespace }) => {
    await create(Namespace, { metadata: { name: namespace } });
    const rule = await create(PlacementRule, { ...object, metadata: { ...object.metadata, namespace } });
    const { placement, binding } = convertPlacementRule(rule, { name: "converted" });
    await create(ManagedClusterSetBinding, binding);
    await create(Placement, placement);
    const converted = await listed(namespace, "placement");
    const { decisions } = (await client.get(PlacementRule, rule.metadata)).status;
    expect(converted).toEqual(decisions.map(({ clusterName }) => clusterName));
    expect(await listed(namespace, "placementrule")).toEqual(converted);
  },
);

test("an empty result, groups, spread and scores are all accepted", async () => {
  const namespace = "default";
  const spec = {
    sortBy: "Score",
    spreadPolicy: { spreadConstraints: [{ topologyKey: "accelerator", topologyKeyType: "Label" }] },
    decisionStrategy: { groupStrategy: { clustersPerDecisionGroup: "50%" } },
  };
  await create(Placement, { metadata: { namespace, name: "rich" }, spec });
  expect(await listed(namespace, "placement")).toEqual([]);
  await create(ManagedClusterSetBinding, {
    metadata: { namespace, name: "global" },
    spec: { clusterSet: "global" },
  });
  expect(await listed(namespace, "placement")).toHaveLength(3);
  const scored = { clusterName: expect.any(String), reason: "", score: expect.any(Number) };
  expect((await client.list(PlacementDecision, { namespace })).map(({ status }) => status.decisions)).toEqual(
    [[scored, scored], [scored]],
  );
});

test("Cluster API Clusters and ClusterProfiles are read when asked for", async () => {
  const metadata = { namespace: "default", name: "edge" };
  const controlPlaneEndpoint = { host: "edge.example.com", port: 6443 };
  await create(Cluster, { metadata, spec: { controlPlaneEndpoint }, status: reports("Available", "True") });
  await create(ClusterProfile, {
    metadata,
    spec: { clusterManager: { name: "test" } },
    status: { ...reports("ControlPlaneHealthy", "False"), properties: [{ name: "region", value: "eu" }] },
  });
  expect(await listClusters(client, { registries: [clusterApi, clusterProfile] })).toMatchObject([
    { registry: "cluster-api", ready: "True", endpoint: "https://edge.example.com:6443" },
    { registry: "cluster-profile", ready: "False", claims: { region: "eu" } },
  ]);
});
