import { AdmissionCheck } from "@kubeloom/api/kueue";
import { byField, byReference } from "../builders/fields.ts";
import { built, type Index, type Indexes } from "../index-function.ts";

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
  const parameters = byReference(AdmissionCheck, "spec.parameters", {
    group: apiGroup,
    kind,
    scope: "Cluster",
  });
  return built(["checkParameters", controllerName, apiGroup, kind], (check) =>
    check.spec?.controllerName === controllerName ? parameters(check) : undefined,
  );
}

export const admissionCheckIndexes: Indexes<
  AdmissionCheck,
  "spec.controllerName" | "spec.provisioningRequestConfig" | "spec.multiKueueConfig"
> = {
  "spec.controllerName": byField(AdmissionCheck, "spec.controllerName", { missing: "" }),
  "spec.provisioningRequestConfig": byCheckParameters({
    controllerName: "kueue.x-k8s.io/provisioning-request",
    apiGroup: "kueue.x-k8s.io",
    kind: "ProvisioningRequestConfig",
  }),
  "spec.multiKueueConfig": byCheckParameters({
    controllerName: "kueue.x-k8s.io/multikueue",
    apiGroup: "kueue.x-k8s.io",
    kind: "MultiKueueConfig",
  }),
};
