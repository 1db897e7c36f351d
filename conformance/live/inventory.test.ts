import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { connect } from "@kubeloom/client";
import {
  checkInstall,
  checkInventory,
  defaultVersion,
  defineProvider,
  localReleases,
  planUpgrades,
  readInventory,
  recordProvider,
} from "@kubeloom/inventory";
import { startControlPlane } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { upstreamFolder } from "../upstream.ts";
import { upstreamCrds } from "./upstream-files.ts";

/** Which of upstream's metadata files each release carries. Only the newest and the installed ones are ever read. */
const releases = {
  "cluster-api/v1.10.0": "cluster-api-v1.10.0",
  "cluster-api/v1.10.4": "cluster-api-v1.10.0",
  "cluster-api/v1.13.5": "cluster-api",
  "cluster-api/v1.14.0": "cluster-api",
  "infrastructure-aws/v2.11.1": "infrastructure-aws",
  "ipam-in-cluster/v1.0.3": "ipam-in-cluster",
  "addon-helm/v0.6.4": "addon-helm",
};
const installed = [
  { type: "CoreProvider", providerName: "cluster-api", version: "v1.10.0" },
  { type: "InfrastructureProvider", providerName: "aws", version: "v2.11.1" },
  { type: "IPAMProvider", providerName: "in-cluster", version: "v0.1.0" },
  { type: "AddonProvider", providerName: "helm", version: "v0.4.0" },
].map((fields) => ({ ...fields, namespace: "default" }));
let source;

beforeAll(async () => {
  const folder = await mkdtemp(path.join(tmpdir(), "kubeloom-releases-"));
  for (const [release, file] of Object.entries(releases)) {
    await mkdir(path.join(folder, release), { recursive: true });
    await writeFile(
      path.join(folder, release, "metadata.yaml"),
      await readFile(path.join(upstreamFolder("metadata"), `${file}.yaml`)),
    );
  }
  source = localReleases(folder);
  return () => rm(folder, { recursive: true });
});

test("entries recorded under the real CRD are checked and planned from the real metadata", async () => {
  await using plane = await startControlPlane({ crds: upstreamCrds(/_providers/) });
  using client = await connect(plane);
  for (const fields of installed) {
    await recordProvider(client, { ...fields, version: "v0.0.1" }, { fieldValidation: "Strict" });
    await recordProvider(client, fields, { fieldValidation: "Strict" });
  }
  const { providers } = await readInventory(client);
  expect(await checkInventory(providers, { source, strict: true })).toEqual({
    problems: [],
    unchecked: [],
    warnings: [],
  });

  const { plans } = await planUpgrades(providers, { source, strict: true });
  expect(plans.map(({ contract, steps }) => [contract, ...steps.map(({ command }) => command)])).toEqual([
    ["v1beta1", "clusterctl upgrade apply --core cluster-api:v1.10.4 --ipam in-cluster:v1.0.3"],
    [
      "v1beta2",
      "clusterctl upgrade apply --core cluster-api:v1.13.5 --ipam in-cluster:v1.0.3 --addon helm:v0.6.4",
      "clusterctl upgrade apply --core cluster-api:v1.14.0",
    ],
  ]);
  expect(plans[1].hiddenBy).toEqual([
    { instanceName: "default/infrastructure-aws", contract: "v1beta1", acceptable: true },
  ]);
});

test("the newest add-on installs beside the newest core, but not beside v1.10", async () => {
  const newest = async (fields) =>
    defineProvider({ ...fields, version: await defaultVersion(fields, { source }) });
  const helm = await newest(installed[3]);
  expect(await checkInstall([await newest(installed[0])], [helm], { source })).toEqual([]);
  expect(await checkInstall([defineProvider(installed[0])], [helm], { source })).toMatchObject([
    { reason: "ContractMismatch", contract: "v1beta2", coreContract: "v1beta1" },
  ]);
});
