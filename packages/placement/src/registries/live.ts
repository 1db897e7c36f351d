import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client, isApiError, type RequestOptions, resourceName } from "@kubeloom/api";
import type { Cluster } from "../engine/cluster.ts";
import { defaultRegistries, type Registry } from "./registry.ts";

export interface RegistryOptions extends RequestOptions {
  /** Default: Clusternet's and OCM's. */
  readonly registries?: readonly Registry[];
}

export interface WaitOptions extends RegistryOptions {
  /** Default: 10,000. */
  readonly intervalMs?: number;
}

async function servedRegistries(client: Client, options: RegistryOptions): Promise<Registry[]> {
  const { registries = defaultRegistries } = options;
  const served = await Promise.all(registries.map(({ resource }) => client.discover(resource, options)));
  return registries.filter((_, i) => served[i]);
}

/** Whether a cluster registry is served, even an empty one. A refusal or a timeout is not a "no": it throws. */
export async function isRegistryReady(client: Client, options: RegistryOptions = {}): Promise<boolean> {
  return (await servedRegistries(client, options)).length > 0;
}

/** Resolves once a cluster registry is served. It waits through outages, but not through a refusal. */
export async function waitForRegistry(client: Client, options: WaitOptions = {}): Promise<void> {
  const { intervalMs = 10_000, signal } = options;
  const notYet = (error: unknown) => {
    if (isApiError(error) && !isApiError(error, "Forbidden", "Unauthorized")) return false;
    throw error;
  };
  while (!(await isRegistryReady(client, options).catch(notYet))) {
    await sleep(intervalMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

/** The clusters of every served registry. With none served it fails with `NotServed`, rather than give an empty fleet. */
export async function listClusters(client: Client, options: RegistryOptions = {}): Promise<Cluster[]> {
  const { registries = defaultRegistries, ...request } = options;
  const served = await servedRegistries(client, options);
  if (served.length === 0) throw noRegistryError(registries);
  const lists = served.map(async (registry) =>
    (await client.list(registry.resource, request)).map((object) => registry.toCluster(object)),
  );
  return (await Promise.all(lists)).flat();
}

export function noRegistryError(registries: readonly Registry[]): ApiError {
  const kinds = registries.map(({ resource }) => resourceName(resource)).join(" or ");
  return new ApiError(`there is no cluster registry: the server does not serve ${kinds}`, {
    reason: "NotServed",
  });
}
