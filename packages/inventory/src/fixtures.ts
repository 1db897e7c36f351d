import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { defineProvider, type ProviderFields, type ProviderType } from "./provider.ts";
import type { ReleaseSource } from "./releases/source.ts";

// For tests only.

const maker =
  (type: ProviderType, providerName: string, namespace: string) =>
  (version: string, fields?: Partial<ProviderFields>) =>
    defineProvider({ type, providerName, namespace, version, ...fields });

export const core = maker("CoreProvider", "cluster-api", "capi");
export const kubeadm = maker("BootstrapProvider", "kubeadm", "capi");
export const aws = maker("InfrastructureProvider", "aws", "capa");

/** A metadata.yaml that gives each of these versions' series its contract. */
export function metadataFor(contracts: Readonly<Record<string, string>>): string {
  const series = Object.entries(contracts).flatMap(([version, contract]) => {
    const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(version) ?? [];
    return contract ? `  - major: ${major}\n    minor: ${minor}\n    contract: ${contract}\n` : [];
  });
  return `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Metadata\nreleaseSeries:\n${series.join("")}`;
}

/** Releases as label → tag → contract. A tag with an empty contract is left out of the metadata. */
export function published(all: Readonly<Record<string, Record<string, string>>>): ReleaseSource {
  return (label) => {
    const contracts = all[label];
    return (
      contracts && {
        location: label,
        versions: () => Promise.resolve(Object.keys(contracts)),
        metadata: () => Promise.resolve(metadataFor(contracts)),
      }
    );
  };
}

/** A temporary folder that holds these files. */
export async function folderWith(files: Readonly<Record<string, string>>) {
  const root = await mkdtemp(path.join(tmpdir(), "kubeloom-inventory-"));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(path.dirname(path.join(root, name)), { recursive: true });
    await writeFile(path.join(root, name), text);
  }
  return { root, [Symbol.asyncDispose]: () => rm(root, { recursive: true }) };
}
