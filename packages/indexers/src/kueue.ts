import type { Client, KubeObject, RequestOptions, Resource } from "@kubeloom/api";
import { AdmissionCheck, ProvisioningRequest, Workload } from "@kubeloom/api/kueue";
import { defineIndex, type Index, type Indexes } from "./index-function.ts";
import type { StoreReader } from "./store-types.ts";

export interface CheckParameters {
  readonly controllerName: string;
  readonly apiGroup: string;
  readonly kind: string;
}

/** Indexes the AdmissionChecks of one controller by the name of their parameters, if those are of one kind. */
export function byCheckParameters({
  controllerName,
  apiGroup,
  kind,
}: CheckParameters): Index<AdmissionCheck> {
  return defineIndex(AdmissionCheck, ({ spec }) => {
    const parameters = spec?.controllerName === controllerName ? spec.parameters : undefined;
    return parameters?.apiGroup === apiGroup && parameters.kind === kind
      ? parameters.name || undefined
      : undefined;
  });
}

export const provisioningRequestIndexes = {
  /** The name of every owner, whatever its kind, as in Kueue. Look it up in the Workload's namespace. */
  "metadata.ownedByWorkload": defineIndex(ProvisioningRequest, ({ metadata }) =>
    metadata.ownerReferences?.map((owner) => owner.name),
  ),
};

export const workloadIndexes = {
  "status.admissionChecks": defineIndex(Workload, ({ status }) =>
    status?.admissionChecks?.map((check) => check.name),
  ),
};

export const admissionCheckIndexes = {
  "spec.provisioningRequestConfig": byCheckParameters({
    controllerName: "kueue.x-k8s.io/provisioning-request",
    apiGroup: "kueue.x-k8s.io",
    kind: "ProvisioningRequestConfig",
  }),
};

/** What {@link indexProvisioning} gives, as far as reading goes. */
export interface ProvisioningStores {
  readonly requests: StoreReader<ProvisioningRequest, keyof typeof provisioningRequestIndexes>;
  readonly workloads: StoreReader<Workload, keyof typeof workloadIndexes>;
  readonly checks: StoreReader<AdmissionCheck, keyof typeof admissionCheckIndexes>;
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
    workloads: storeFor(Workload, { indexes: workloadIndexes }),
    checks: storeFor(AdmissionCheck, { indexes: admissionCheckIndexes }),
  };
}

/** Whether the server serves ProvisioningRequest now. A refusal or a timeout is not a "no": it throws. */
export async function supportsProvisioningRequest(
  client: Client,
  options?: RequestOptions,
): Promise<boolean> {
  return (await client.discover(ProvisioningRequest, options)) !== undefined;
}
