import {
  ApiError,
  type Client,
  isApiError,
  isKind,
  keyOf,
  type KubeObject,
  type RequestOptions,
  type Resource,
  resourceName,
} from "@kubeloom/api";
import { type OperatorProvider, operatorProviderKinds, Provider } from "@kubeloom/api/cluster-api";
import { type InventoryProblem, problem } from "./problems.ts";
import { defineProvider, type InstalledProvider, instanceName, withoutRepeats } from "./provider.ts";

export interface Inventory {
  readonly providers: readonly InstalledProvider[];
  readonly warnings: readonly InventoryProblem[];
}

/** The kinds that an inventory is read from. */
export const inventoryKinds: readonly Resource[] = [Provider, ...operatorProviderKinds];

function isOperatorProvider(object: KubeObject): object is OperatorProvider {
  return operatorProviderKinds.some((resource: Resource) => isKind(resource, object));
}

/** The CRD requires none of these fields, so a misspelt one would pass unseen. */
function omissions(provider: Provider): InventoryProblem[] {
  const fields = (["providerName", "type", "version"] as const).filter((field) => !provider[field]);
  return fields.length > 0 ? [problem("IncompleteEntry", { entry: keyOf(provider.metadata), fields })] : [];
}

function entryOf({ kind, metadata, spec, status }: OperatorProvider): InstalledProvider {
  const version = status?.installedVersion || spec?.version || "";
  return {
    ...defineProvider({ providerName: metadata.name, type: kind, namespace: metadata.namespace, version }),
    operator: { contract: status?.contract, url: spec?.fetchConfig?.url },
  };
}

/**
 * The inventory that clusterctl's Providers and the Cluster API Operator's objects make; other kinds are ignored.
 * Where both describe one instance, the Operator's counts once it has installed it.
 */
export function inventoryOf(objects: readonly KubeObject[]): Inventory {
  const recorded = objects.filter((object) => isKind(Provider, object));
  const recordedNames = new Set(recorded.map(instanceName));
  const warnings = recorded.flatMap(omissions);
  const managed = objects.filter(isOperatorProvider).flatMap((object) => {
    const entry = entryOf(object);
    if (object.status?.installedVersion) return entry;
    if (recordedNames.has(instanceName(entry))) return [];
    warnings.push(problem("NotInstalled", { provider: instanceName(entry) }));
    return entry;
  });
  const managedNames = new Set(managed.map(instanceName));
  const providers = [...recorded.filter((entry) => !managedNames.has(instanceName(entry))), ...managed];
  return { providers: withoutRepeats(providers), warnings };
}

/** The providers that clusterctl has recorded, in all namespaces. Without its CRD this fails with `NotServed`. */
export function listProviders(client: Client, options?: RequestOptions): Promise<Provider[]> {
  return client.list(Provider, options);
}

/** {@link inventoryOf} a cluster. Fails with `NotServed` if it has the CRDs of neither clusterctl nor the Operator. */
export async function readInventory(client: Client, options?: RequestOptions): Promise<Inventory> {
  async function listIfServed(resource: Resource): Promise<KubeObject[] | undefined> {
    // Asking discovery first spares users the right to list kinds that their cluster does not have.
    if (!(await client.discover(resource, options))) return undefined;
    return client.list(resource, options).catch((error: unknown) => {
      if (isApiError(error, "NotServed")) return undefined;
      throw error;
    });
  }
  const lists = await Promise.all(inventoryKinds.map(listIfServed));
  if (lists.some(Boolean)) return inventoryOf(lists.flatMap((list) => list ?? []));
  throw new ApiError(
    `this is not a Cluster API management cluster: it has neither the Provider CRD (${resourceName(Provider)}) nor those of the Cluster API Operator`,
    { reason: "NotServed" },
  );
}
