import type { Client, RequestOptions } from "@kubeloom/api";
import { Provider } from "@kubeloom/api/cluster-api";

/** The providers that clusterctl has recorded, in all namespaces. Without its CRD this fails with `NotServed`. */
export function listProviders(client: Client, options?: RequestOptions): Promise<Provider[]> {
  return client.list(Provider, options);
}
