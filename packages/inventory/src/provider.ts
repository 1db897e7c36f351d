import type { Provider } from "@kubeloom/api/cluster-api";

/** In the order in which clusterctl installs them, with the prefix of their manifest labels. */
const prefixes = {
  CoreProvider: "",
  BootstrapProvider: "bootstrap-",
  ControlPlaneProvider: "control-plane-",
  InfrastructureProvider: "infrastructure-",
  IPAMProvider: "ipam-",
  RuntimeExtensionProvider: "runtime-extension-",
  AddonProvider: "addon-",
} as const;

export type ProviderType = keyof typeof prefixes;

const types: readonly string[] = Object.keys(prefixes);
const unknownTypeOrder = 99;

/** What makes providers the same provider, wherever they are installed. */
export type ProviderIdentity = Pick<Provider, "providerName" | "type">;

export function isProviderType(type: string): type is ProviderType {
  return Object.hasOwn(prefixes, type);
}

/** An inventory entry. One that stands for an object of the Cluster API Operator has `operator`. */
export type InstalledProvider = Provider & {
  readonly operator?: {
    /** From `status.contract`. */
    readonly contract?: string;
    /** From `spec.fetchConfig.url`. */
    readonly url?: string;
  };
};

/** A provider's name with its type, such as `infrastructure-aws`. */
export function manifestLabel({ providerName = "", type = "" }: ProviderIdentity): string {
  return (isProviderType(type) ? prefixes[type] : "") + providerName;
}

/** `<namespace>/<manifest label>`, which names one installed provider. */
export function instanceName(provider: Provider): string {
  return `${provider.metadata.namespace}/${manifestLabel(provider)}`;
}

/** The provider's place in the install order: the core is 0, and an unknown type comes last. */
export function installOrder({ type = "" }: ProviderIdentity): number {
  return isProviderType(type) ? types.indexOf(type) : unknownTypeOrder;
}

export function isCoreProvider({ type }: ProviderIdentity): boolean {
  return type === "CoreProvider";
}

// An absent field and an empty one mean the same.
const same = (a = "", b = "") => a === b;

/** Whether two entries have the same name and type. */
export function sameProvider(a: ProviderIdentity, b: ProviderIdentity): boolean {
  return same(a.providerName, b.providerName) && same(a.type, b.type);
}

function entryKey({ metadata, providerName, type, version, watchedNamespace }: Provider): string {
  const fields = [metadata.name, metadata.namespace, providerName, type, version, watchedNamespace];
  return JSON.stringify(fields.map((field) => field ?? ""));
}

/** Whether two entries record the same installation, version included. */
export function providersEqual(a: Provider, b: Provider): boolean {
  return entryKey(a) === entryKey(b);
}

/** The providers in their order, with equal entries given once. */
export function withoutRepeats<T extends Provider>(providers: readonly T[]): T[] {
  return [...new Map(providers.map((provider) => [entryKey(provider), provider])).values()];
}

/** Whether some namespace is watched by both. Symmetric, but not transitive. */
export function watchesOverlap(a: Provider, b: Provider): boolean {
  return !a.watchedNamespace || !b.watchedNamespace || a.watchedNamespace === b.watchedNamespace;
}

export interface ProviderFilter {
  readonly providerName?: string;
  readonly type?: ProviderType;
  readonly namespace?: string;
  readonly version?: string;
  /** True for core providers only, false for all the others. */
  readonly core?: boolean;
}

/** The providers that have every given value, in their order. */
export function filterProviders(providers: readonly Provider[], filter: ProviderFilter): Provider[] {
  const fits = <T>(wanted: T | undefined, actual: T) => wanted === undefined || wanted === actual;
  return providers.filter(
    (provider) =>
      fits(filter.providerName, provider.providerName) &&
      fits<string | undefined>(filter.type, provider.type) &&
      fits(filter.namespace, provider.metadata.namespace) &&
      fits(filter.version, provider.version) &&
      fits(filter.core, isCoreProvider(provider)),
  );
}

export interface ProviderFields {
  readonly providerName: string;
  readonly type: ProviderType;
  readonly version: string;
  readonly namespace: string;
  /** Default: all namespaces. */
  readonly watchedNamespace?: string;
}

/** An inventory entry, with the name and labels that clusterctl gives it. */
export function defineProvider({ namespace, ...fields }: ProviderFields): Provider {
  const name = manifestLabel(fields);
  const labels = {
    "clusterctl.cluster.x-k8s.io": "",
    "clusterctl.cluster.x-k8s.io/core": "inventory",
    "cluster.x-k8s.io/provider": name,
  };
  return {
    apiVersion: "clusterctl.cluster.x-k8s.io/v1alpha3",
    kind: "Provider",
    metadata: { name, namespace, labels },
    ...fields,
  };
}
