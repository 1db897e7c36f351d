import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { CoreProvider, Provider } from "@kubeloom/api/cluster-api";
import { connect } from "@kubeloom/client";
import { defineProvider } from "@kubeloom/inventory";
import { installCrds, startControlPlane } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { startCli } from "../testing.ts";

const core = defineProvider({
  providerName: "cluster-api",
  type: "CoreProvider",
  namespace: "default",
  version: "v1.10.0",
});
const aws = defineProvider({
  providerName: "aws",
  type: "InfrastructureProvider",
  namespace: "default",
  version: "v2.0.0",
});
let repository;

beforeAll(async () => {
  repository = await mkdtemp(path.join(tmpdir(), "kubeloom-releases-"));
  const releaseSeries = [
    ...[10, 13, 14].map((minor) => ({ major: 1, minor, contract: minor > 10 ? "v1beta2" : "v1beta1" })),
    { major: 2, minor: 0, contract: "v1beta1" },
  ];
  for (const release of ["cluster-api/v1.13.5", "cluster-api/v1.14.0", "infrastructure-aws/v2.0.0"]) {
    await mkdir(path.join(repository, release), { recursive: true });
    await writeFile(
      path.join(repository, release, "metadata.yaml"),
      JSON.stringify({ apiVersion: Provider.apiVersion, releaseSeries }),
    );
  }
  return () => rm(repository, { recursive: true });
});

const run = (args, options) => startCli(["inventory", ...args, "--repository", repository], options).done;
const offline = (args, items = [core, aws]) =>
  run([...args, "-f", "-"], { input: JSON.stringify({ apiVersion: "v1", kind: "List", items }) });

test("plan prints the plan that clusterctl hides, its cause and a command for each step", async () => {
  const { code, stdout, stderr } = await offline(["plan", "--context", "my hub"]);
  expect(code).toBe(0);
  expect(stdout.split("\n\n")[1].split("\n")).toEqual([
    "Contract v1beta2 (core provider default/cluster-api)",
    "PROVIDER                     VERSION   NEXT VERSION   NOTE",
    "default/cluster-api          v1.10.0   v1.14.0        via v1.13.5",
    "default/infrastructure-aws   v2.0.0    -              may stay on v1beta1; hides this plan in clusterctl",
    "Apply it in 2 steps, letting each finish:",
    "  clusterctl upgrade apply --kubeconfig-context 'my hub' --core cluster-api:v1.13.5",
    "  clusterctl upgrade apply --kubeconfig-context 'my hub' --core cluster-api:v1.14.0",
    "",
  ]);
  expect(stderr).toContain("warning: clusterctl hides the plan for v1beta2");
});

test("plan -o json has null for a provider that stays, and warnings as sentences", async () => {
  const { plans, warnings } = JSON.parse((await offline(["plan", "-o", "json"])).stdout);
  expect(plans[1]).toMatchObject({
    contract: "v1beta2",
    items: [
      { instanceName: "default/cluster-api", version: "v1.10.0", nextVersion: "v1.14.0" },
      { instanceName: "default/infrastructure-aws", version: "v2.0.0", nextVersion: null },
    ],
  });
  expect(warnings).toEqual([
    expect.stringContaining("infrastructure-aws"),
    expect.stringContaining("v1.13.5"),
  ]);
});

test("plan --to tells how to write a provider that is named without its type", async () => {
  const { code, stderr } = await offline(["plan", "--to", "aws:v2.0.0"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("write infrastructure-aws")]);
});

test("check does not claim to have checked a contract that it could not look up", async () => {
  const { stdout } = await offline(["check", "-o", "json"], [core, { ...aws, providerName: "other" }]);
  expect(JSON.parse(stdout)).toMatchObject({ problems: [], contractsChecked: false });
});

test("check exits 1 with every problem, and 0 without one", async () => {
  const twin = { ...aws, metadata: { ...aws.metadata, namespace: "other" } };
  const bad = await offline(["check", "-o", "json"], [core, aws, twin]);
  expect([bad.code, JSON.parse(bad.stdout).problems.map(({ reason }) => reason)]).toEqual([
    1,
    ["DuplicateProvider", "WatchOverlap"],
  ]);
  expect(await offline(["check"])).toEqual({ code: 0, stdout: "No problems in 2 providers.\n", stderr: "" });
});

test.for([
  [["groups"], [], "there is no Provider"],
  [["groups"], [{ ...core, version: 1.1 }], "version: must be a string"],
  [["plan", "--to", "cluster-api:v1.12.0"], [core], "no release series for v1.12.0"],
])("%j fails in one line", async ([args, items, message]) => {
  const { code, stdout, stderr } = await offline(args, items);
  expect([code, stdout, stderr.trim().split("\n")]).toEqual([1, "", [expect.stringContaining(message)]]);
});

test("a cluster without the CRDs is said to lack them; with the Operator's, its objects are planned", async () => {
  await using plane = await startControlPlane();
  const live = (...args) => run(args, { env: { KUBECONFIG: plane.kubeconfig } });
  expect(await live("groups")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("Provider CRD"),
  });

  await installCrds(plane.access, { resources: [CoreProvider] });
  using client = await connect(plane);
  const created = await client.create(CoreProvider, {
    metadata: { name: "cluster-api", namespace: "default" },
  });
  await client.status.update(CoreProvider, { ...created, status: { installedVersion: "v1.13.5" } });
  expect((await live("plan")).stdout).toContain(
    `kubectl patch coreproviders.operator.cluster.x-k8s.io/cluster-api --namespace default --type merge --patch '{"spec":{"version":"v1.14.0"}}'`,
  );
});
