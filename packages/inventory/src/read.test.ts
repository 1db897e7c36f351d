import { Provider } from "@kubeloom/api/cluster-api";
import { connect } from "@kubeloom/client";
import { createUser, installCrds } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { aws, core } from "./fixtures.ts";
import { inventoryOf, inventoryProblems, readInventory, recordProvider } from "./index.ts";

const managed = (kind, name, namespace, fields) => ({
  apiVersion: "operator.cluster.x-k8s.io/v1alpha2",
  kind,
  metadata: { name, namespace },
  ...fields,
});

test("what the Operator has installed replaces clusterctl's entry, and its contracts are checked", () => {
  const { providers, warnings } = inventoryOf([
    core("v1.10.0"),
    aws("v2.0.0"),
    aws("v2.0.0"),
    managed("CoreProvider", "cluster-api", "capi", {
      spec: { version: "v1.14.0" },
      status: { installedVersion: "v1.13.0", contract: "v1beta2" },
    }),
    managed("InfrastructureProvider", "aws", "capa", { spec: { version: "v2.1.0" } }),
    managed("AddonProvider", "helm", "caaph", { spec: { version: "v0.6.0" } }),
    managed("IPAMProvider", "old", "ipam", { status: { installedVersion: "v0.1.0", contract: "v1alpha4" } }),
    { apiVersion: "example.com/v1", kind: "Provider", metadata: { name: "other" } },
  ]);
  expect(providers.map(({ metadata, version }) => `${metadata.name} ${version}`)).toEqual([
    "infrastructure-aws v2.0.0",
    "cluster-api v1.13.0",
    "addon-helm v0.6.0",
    "ipam-old v0.1.0",
  ]);
  expect(warnings).toMatchObject([{ reason: "NotInstalled", provider: "caaph/addon-helm" }]);
  expect(inventoryProblems(providers)).toMatchObject([
    { reason: "ContractMismatch", provider: "ipam/ipam-old" },
  ]);
});

test("an entry that lacks a field is kept, with a warning", () => {
  const { providers, warnings } = inventoryOf([{ ...aws(""), type: undefined }]);
  expect([providers.length, warnings[0].message]).toEqual([
    1,
    "Provider capa/infrastructure-aws lacks type, version",
  ]);
});

test("an entry is created, updated by racing writers, and read by a user who may list only Providers", async () => {
  await installCrds(inject("plane"), { resources: [Provider] });
  using client = await connect(inject("plane"));
  const fields = {
    providerName: "recorded",
    type: "AddonProvider",
    namespace: "kube-public",
    version: "v1.0.0",
  };
  const { metadata } = await recordProvider(client, { ...fields, watchedNamespace: "a" });
  await client.patch(Provider, metadata, { type: "merge", body: { metadata: { labels: { team: "x" } } } });
  await Promise.all([1, 2, 3].map(() => recordProvider(client, { ...fields, version: "v1.1.0" })));
  await recordProvider(client, { ...fields, version: "v9.0.0" }, { dryRun: true });

  const rules = [{ apiGroups: [Provider.group], resources: ["providers"], verbs: ["list"] }];
  using reader = await connect(await createUser(inject("plane"), { rules }));
  const entry = (await readInventory(reader)).providers.find(
    ({ providerName }) => providerName === "recorded",
  );
  expect(entry).toMatchObject({
    version: "v1.1.0",
    metadata: { uid: metadata.uid, labels: { team: "x", "cluster.x-k8s.io/provider": "addon-recorded" } },
  });
  expect(entry).not.toHaveProperty("watchedNamespace");
});
