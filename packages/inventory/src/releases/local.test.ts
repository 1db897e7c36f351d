import { symlink } from "node:fs/promises";
import { expect, test } from "vitest";
import { aws, core, folderWith, metadataFor } from "../fixtures.ts";
import { localReleases, planUpgrades } from "../index.ts";
import { parseMetadata } from "./metadata.ts";

const metadata = metadataFor({ "v1.12": "v1beta2", "v1.13": "v1beta2", "v1.14": "v1beta2" });

test("an untidy folder is planned from, with warnings for what was passed over", async () => {
  await using folder = await folderWith({
    "elsewhere/metadata.yaml": `\uFEFF---\n${metadata}---\n`.replaceAll("\n", "\r\n"),
    "cluster-api/v1.14.0/core-components.yaml": "",
    "cluster-api/v1.13.9/metadata.yaml": "releaseSeries: [",
    "cluster-api/latest/metadata.yaml": metadata,
    "cluster-api/nightly/metadata.yaml": metadata,
    "cluster-api/.git/HEAD": "",
    "cluster-api/v9.0.0": "a file",
    "cluster-api/README.md": "",
  });
  await symlink(`${folder.root}/elsewhere`, `${folder.root}/cluster-api/1.13.2`);
  const { plans, warnings } = await planUpgrades([core("v1.12.0"), aws("v2.0.0")], {
    source: localReleases(folder.root),
  });
  expect(plans[0].items.map(({ nextVersion }) => nextVersion)).toEqual(["v1.13.2", undefined]);
  expect(warnings).toMatchObject([
    { reason: "InvalidVersion", versions: ["nightly"] },
    { reason: "MetadataMissing", version: "v1.14.0" },
    { reason: "InvalidMetadata", version: "v1.13.9" },
    { reason: "NoRepository", label: "infrastructure-aws" },
  ]);
});

test("a missing folder and an oversized file are failures, and a label cannot leave the folder", async () => {
  await using folder = await folderWith({ "cluster-api/v1.12.0/metadata.yaml": "#".repeat(2 ** 20 + 1) });
  const plan = (root) => planUpgrades([core("v1.12.0")], { source: localReleases(root) });
  await expect(plan(`${folder.root}/absent`)).rejects.toMatchObject({ reason: "Unreadable" });
  await expect(plan(folder.root)).rejects.toThrow("larger than the limit of 1 MB");
  expect(["..", "a/../..", ""].map(localReleases(folder.root))).toEqual([undefined, undefined, undefined]);
});

test.for([
  [metadata.replace("v1alpha3", "v1"), "apiVersion must be"],
  [metadata.replace("Metadata", "Other"), "kind must be Metadata"],
  [metadata.replace("13", '"13"'), "releaseSeries[1].minor must be a whole number"],
  [metadata.replace("contract", "contact"), "releaseSeries[0].contract must name a contract"],
  ["- a", "expected a YAML mapping"],
])("invalid metadata %# names the cause", ([text, message]) => {
  expect(() => parseMetadata(text)).toThrow(message);
});

test("metadata may leave out its kind, and a number that is zero", () => {
  const text = "apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nreleaseSeries: [{minor: 3, contract: c}]";
  expect(parseMetadata(text)).toEqual([{ major: 0, minor: 3, contract: "c" }]);
});
