import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { ClusterProfile } from "@kubeloom/api/multicluster";
import { PlacementRule } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { createUser, installCrds } from "@kubeloom/testing";
import { expect, inject, onTestFinished, test } from "vitest";
import { formatYaml as yaml } from "../files/yaml.ts";
import { startCli } from "../testing.ts";

const group = "cluster.open-cluster-management.io";
const cluster = (name, env) => ({
  apiVersion: `${group}/v1`,
  kind: "ManagedCluster",
  metadata: { name, labels: { env, [`${group}/clusterset`]: "all" } },
});
const prod = { matchLabels: { env: "prod" } };
const placement = (spec) => ({
  apiVersion: `${group}/v1beta1`,
  kind: "Placement",
  metadata: { name: "web" },
  spec,
});
const fleet = [
  cluster("a", "prod"),
  cluster("b", "prod"),
  cluster("c", "dev"),
  { apiVersion: `${group}/v1beta2`, kind: "ManagedClusterSet", metadata: { name: "all" } },
  { apiVersion: `${group}/v1beta2`, kind: "ManagedClusterSetBinding", metadata: { name: "all" } },
];
const objects = [
  ...fleet,
  placement({ numberOfClusters: 1, predicates: [{ requiredClusterSelector: { labelSelector: prod } }] }),
  {
    apiVersion: "apps.open-cluster-management.io/v1",
    kind: "PlacementRule",
    metadata: { name: "db" },
    spec: { clusterSelector: prod },
  },
];
const place = (input, ...args) =>
  startCli(["place", "-f", "-", ...args], { input, env: { KUBECONFIG: "/none" } }).done;

test("the JSON has the selection and a verdict for every cluster", async () => {
  const { code, stdout, stderr } = await place(yaml(objects), "-o", "json");
  expect([code, stderr]).toEqual([0, ""]);
  const id = (name) => ({ registry: "ocm", name });
  expect(JSON.parse(stdout)).toMatchObject([
    {
      kind: "Placement",
      namespace: "default",
      name: "web",
      selected: ["a"],
      verdicts: [
        { cluster: id("a"), outcome: "selected", total: 100, scores: { Balance: 100, Steady: 0 } },
        { cluster: id("b"), outcome: "outranked" },
        {
          cluster: id("c"),
          outcome: "rejected",
          filter: "predicates",
          reason: "its labels do not match env=prod",
        },
      ],
    },
    { kind: "PlacementRule", name: "db", selected: ["a", "b"] },
  ]);
});

test("a folder of untidy files gives the same result as a clean file", async () => {
  const folder = await mkdtemp(path.join(tmpdir(), "place-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const list = (items) => ({ apiVersion: "v1", kind: "List", items });
  const unrelated = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "x", labels: { n: 1 } } };
  const untidy = `\uFEFF# fleet\n---\n---\n${yaml([unrelated, ...objects.slice(4)])}---\n# end\n`;
  await writeFile(path.join(folder, "1.yaml"), untidy.replaceAll("\n", "\r\n"));
  await writeFile(path.join(folder, "2.json"), JSON.stringify(list(objects.slice(2, 4))));
  await writeFile(path.join(folder, "3.yml"), yaml([list(objects.slice(0, 2).reverse())]));
  const [clean, read] = await Promise.all([
    place(yaml(objects), "--explain"),
    place("", "-f", folder, "--explain"),
  ]);
  expect(clean.stdout).toMatch(/^c +ocm +rejected +- +predicates: its labels do not match env=prod$/m);
  expect(read).toEqual(clean);
});

test("--without shows what would move", async () => {
  const [known, unknown] = await Promise.all([
    place(yaml(objects), "--without", "a", "-o", "json"),
    place(yaml(objects), "--without", "z"),
  ]);
  expect(JSON.parse(known.stdout)).toMatchObject([
    { selected: ["b"], moves: { from: ["a"], to: ["b"] } },
    { selected: ["b"], moves: { from: ["a"], to: [] } },
  ]);
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining("there is no cluster z") });
});

test("a label that YAML made a number is an error with the file, the object and the field", async () => {
  const { code, stderr } = await place(yaml([cluster("a", 1.3), ...objects.slice(1)]));
  expect(code).toBe(1);
  expect(stderr).toMatch(/standard input:1: ManagedCluster a .*metadata\.labels\["env"\]: must be a string/);
});

test("a misspelled kind is not taken for an unrelated one", async () => {
  const { code, stderr } = await place(yaml([{ ...objects[0], kind: "managedCluster" }]));
  expect([code, stderr]).toEqual([1, expect.stringContaining("kind must be spelled ManagedCluster")]);
});

test("a misconfigured placement fails the run, and the others are still decided", async () => {
  const celSelector = { celExpressions: ["url(managedCluster.metadata.name) == 1"] };
  const broken = placement({ predicates: [{ requiredClusterSelector: { celSelector } }] });
  const { code, stdout, stderr } = await place(yaml([...fleet, broken, objects.at(-1)]), "-o", "json");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^.*standard input:\d+: Placement default\/web is invalid: .*function url.*\n$/);
  expect(JSON.parse(stdout)).toMatchObject([
    { selected: [], error: expect.any(String) },
    { selected: ["a", "b"] },
  ]);
});

test("an offline run with no expression loads neither client-node nor CEL", async () => {
  const env = { NODE_DEBUG: "module,esm" };
  const { code, stderr } = await startCli(["place", "-f", "-"], { input: yaml(objects), env }).done;
  expect(code).toBe(0);
  expect(stderr).toContain("commander");
  expect(stderr).not.toMatch(/client-node|@bufbuild/);
});

test("a live hub is only read, and files can be laid over it", async () => {
  const resources = [PlacementRule, ClusterProfile];
  await installCrds(inject("plane"), { resources });
  using client = await connect({ kubeconfig: inject("plane").kubeconfig });
  const namespace = "default";
  for (const name of ["a", "b"]) await client.create(ClusterProfile, { metadata: { namespace, name } });
  const rule = await client.create(PlacementRule, {
    metadata: { namespace, name: "live" },
    spec: { clusterReplicas: 1 },
  });
  await client.status.update(PlacementRule, {
    ...rule,
    status: { decisions: [{ clusterName: "b", clusterNamespace: namespace }] },
  });
  const rules = resources.map(({ group, plural }) => ({
    apiGroups: [group],
    resources: [plural],
    verbs: ["list"],
  }));
  const { kubeconfig } = await createUser(inject("plane"), { rules });

  const args = ["place", "--kubeconfig", kubeconfig, "--registries", "cluster-profile", "-o", "json"];
  const input = yaml([
    {
      apiVersion: rule.apiVersion,
      kind: rule.kind,
      metadata: { name: "live" },
      spec: { clusterReplicas: 2 },
    },
    ...["0", "1"].map((name) => ({
      apiVersion: ClusterProfile.apiVersion,
      kind: "ClusterProfile",
      metadata: { name },
    })),
  ]);
  const [live, overlaid] = await Promise.all([
    startCli(args).done,
    startCli([...args, "--live", "-f", "-"], { input }).done,
  ]);
  expect(JSON.parse(live.stdout)).toMatchObject([{ name: "live", selected: ["b"] }]);
  expect(JSON.parse(overlaid.stdout)).toMatchObject([{ name: "live", selected: ["0", "b"] }]);
});
