import { setTimeout } from "node:timers/promises";
import { type Client, isApiError, type WriteOptions } from "@kubeloom/api";
import { Provider } from "@kubeloom/api/cluster-api";
import { defineProvider, type ProviderFields } from "./provider.ts";

const attempts = 8;
const firstPauseMs = 50;

async function write(client: Client, entry: Provider, options: WriteOptions): Promise<Provider> {
  const stored = await client.get(Provider, entry.metadata, options);
  if (!stored) return client.create(Provider, entry, options);
  const body = {
    ...entry,
    metadata: { ...entry.metadata, resourceVersion: stored.metadata.resourceVersion },
    watchedNamespace: entry.watchedNamespace || null,
  };
  return client.patch(Provider, entry.metadata, { type: "merge", body }, options);
}

/** Creates or updates a provider's inventory entry, and returns it. Other labels and annotations on it stay. */
export async function recordProvider(
  client: Client,
  fields: ProviderFields,
  options: WriteOptions = {},
): Promise<Provider> {
  const entry = defineProvider(fields);
  for (let attempt = 1; ; attempt++) {
    try {
      return await write(client, entry, options);
    } catch (error) {
      const passing = isApiError(error, "Conflict", "AlreadyExists", "Unreachable", "ServiceUnavailable");
      if (!passing || attempt === attempts) throw error;
    }
    await setTimeout(firstPauseMs * 2 ** (attempt - 1), undefined, { signal: options.signal }).catch(() =>
      options.signal?.throwIfAborted(),
    );
  }
}
