import { type Client, isApiError, type ModifyOptions } from "@kubeloom/api";
import { Provider } from "@kubeloom/api/cluster-api";
import { defineProvider, type ProviderFields } from "./provider.ts";

/** Creates or updates a provider's inventory entry, and returns it. Other labels and annotations on it stay. */
export async function recordProvider(
  client: Client,
  fields: ProviderFields,
  options?: ModifyOptions,
): Promise<Provider> {
  const entry = defineProvider(fields);
  try {
    return await client.create(Provider, entry, options);
  } catch (error) {
    if (!isApiError(error, "AlreadyExists")) throw error;
  }
  const update = ({ metadata }: Provider): Provider => ({
    ...entry,
    metadata: { ...metadata, labels: { ...metadata.labels, ...entry.metadata.labels } },
  });
  return client.modify(Provider, entry.metadata, update, options);
}
