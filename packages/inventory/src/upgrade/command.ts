import {
  type InstalledProvider,
  installOrder,
  instanceName,
  isProviderType,
  type ProviderType,
} from "../provider.ts";
import type { InventoryModel } from "../rules.ts";
import type { CommandFlags } from "./plan-types.ts";

export interface Change {
  readonly provider: InstalledProvider;
  readonly nextVersion: string;
}

interface CommandContext {
  readonly core: InstalledProvider;
  readonly model: InventoryModel;
  readonly flags: CommandFlags;
}

const typeFlags: Record<ProviderType, string> = {
  CoreProvider: "--core",
  BootstrapProvider: "--bootstrap",
  ControlPlaneProvider: "--control-plane",
  InfrastructureProvider: "--infrastructure",
  IPAMProvider: "--ipam",
  RuntimeExtensionProvider: "--runtime-extension",
  AddonProvider: "--addon",
};

const dnsLabel = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** clusterctl takes no other names, and would read a comma, colon or slash in one as its own syntax. */
export function canBeNamed({ type = "", providerName = "", metadata }: InstalledProvider): boolean {
  return isProviderType(type) && dnsLabel.test(providerName) && dnsLabel.test(metadata.namespace);
}

function shellWord(word: string): string {
  return /^[\w+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

const flag = (name: string, value: string | undefined) => (value === undefined ? [] : [name, value]);

function clusterctlWords(changes: readonly Change[], { core, model, flags }: CommandContext): string[] {
  const grouped = model === "groups";
  return [
    "clusterctl",
    "upgrade",
    "apply",
    ...flag("--kubeconfig", flags.kubeconfig),
    ...flag("--kubeconfig-context", flags.context),
    ...flag("--config", flags.config),
    ...flag("--management-group", grouped ? instanceName(core) : undefined),
    ...changes.flatMap(({ provider: { type = "", providerName, metadata }, nextVersion }) =>
      // With management groups clusterctl needs the namespace; today it deprecates it.
      isProviderType(type)
        ? [typeFlags[type], `${grouped ? `${metadata.namespace}/` : ""}${providerName}:${nextVersion}`]
        : [],
    ),
  ];
}

function kubectlWords({ provider, nextVersion }: Change, { flags }: CommandContext): string[] {
  const { type = "", providerName, metadata } = provider;
  return [
    "kubectl",
    "patch",
    `${type.toLowerCase()}s.operator.cluster.x-k8s.io/${providerName}`,
    ...flag("--kubeconfig", flags.kubeconfig),
    ...flag("--context", flags.context),
    ...flag("--namespace", metadata.namespace),
    ...flag("--type", "merge"),
    ...flag("--patch", JSON.stringify({ spec: { version: nextVersion } })),
  ];
}

/** The shell command for one step. It names each version, so that a release made since the plan changes nothing. */
export function commandFor(changes: readonly Change[], context: CommandContext): string {
  const ordered = changes.toSorted((a, b) => installOrder(a.provider) - installOrder(b.provider));
  const byClusterctl = ordered.filter(({ provider }) => !provider.operator);
  return [
    ...(byClusterctl.length > 0 ? [clusterctlWords(byClusterctl, context)] : []),
    ...ordered.filter(({ provider }) => provider.operator).map((change) => kubectlWords(change, context)),
  ]
    .map((words) => words.map(shellWord).join(" "))
    .join(" && ");
}
