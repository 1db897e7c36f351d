import type { Client, KubeObject, RequestOptions, Resource } from "@kubeloom/api";
import { AdmissionCheck, ProvisioningRequest, Workload } from "@kubeloom/api/kueue";
import { defineIndex, type Indexes } from "../index-function.ts";
import type { StoreReader } from "../store-types.ts";
import { admissionCheckIndexes } from "./admission-checks.ts";
import { workloadIndexes } from "./workloads.ts";

/** By the name of every owner, whatever its kind, as in Kueue. Look it up in the Workload's namespace. */
export const provisioningRequestIndexes: Indexes<ProvisioningRequest, "metadata.ownedByWorkload"> = {
  "metadata.ownedByWorkload": defineIndex(ProvisioningRequest, ({ metadata }) =>
    metadata.ownerReferences?.map((owner) => owner.name),
  ),
};

/** What {@link indexProvisioning} gives, as far as reading goes. */
export interface ProvisioningStores {
  readonly requests: StoreReader<ProvisioningRequest, "metadata.ownedByWorkload">;
  readonly workloads: StoreReader<Workload, "status.admissionChecks">;
  readonly checks: StoreReader<AdmissionCheck, "spec.provisioningRequestConfig">;
}

/** Makes or finds the store of a kind, with these indexes on it. An operator's `cache` is one. */
export type StoreFactory = <T extends KubeObject, Name extends string>(
  resource: Resource<T>,
  options: { readonly indexes: Indexes<T, Name> },
) => StoreReader<T, Name>;

/**
 * Sets up the three indexes of Kueue's provisioning controller, which lead from a config to its checks,
 * their Workloads and those Workloads' requests: `indexProvisioning(operator.cache)`.
 */
export function indexProvisioning(storeFor: StoreFactory): ProvisioningStores {
  return {
    requests: storeFor(ProvisioningRequest, { indexes: provisioningRequestIndexes }),
    workloads: storeFor(Workload, {
      indexes: { "status.admissionChecks": workloadIndexes["status.admissionChecks"] },
    }),
    checks: storeFor(AdmissionCheck, {
      indexes: { "spec.provisioningRequestConfig": admissionCheckIndexes["spec.provisioningRequestConfig"] },
    }),
  };
}

/** Whether the server serves ProvisioningRequest now. A refusal or a timeout is not a "no": it throws. */
export async function supportsProvisioningRequest(
  client: Client,
  options?: RequestOptions,
): Promise<boolean> {
  return (await client.discover(ProvisioningRequest, options)) !== undefined;
}
