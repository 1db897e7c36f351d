import { type Client, type Resource, resourceName, setCondition } from "@kubeloom/api";
import { MachinePool, Provider } from "@kubeloom/api/cluster-api";
import { Node } from "@kubeloom/api/core";
import {
  AdmissionCheck,
  ProvisioningRequest,
  ProvisioningRequestConfig,
  Workload,
} from "@kubeloom/api/kueue";
import { machinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import { nodeIndexes } from "@kubeloom/indexers/core";
import { indexProvisioning } from "@kubeloom/indexers/kueue";
import { type Cache, changed, type Operator } from "@kubeloom/runtime";
import { writeStatus } from "../status.ts";
import { FleetReport } from "./fleet-report.ts";
import { inventoryPart, machinePoolsPart, provisioningPart } from "./parts.ts";

/** Workloads can change many times a second, and one report covers them all. */
const delayMs = 500;

function part<T>(caches: readonly Cache[], make: () => T): T | { unavailable: string } {
  const reasons = caches.flatMap(({ resource, status: { state } }) =>
    state === "synced" ? [] : [`${resourceName(resource)} is ${state.replace("-", " ")}`],
  );
  return reasons.length > 0 ? { unavailable: reasons.join("; ") } : make();
}

/** The `report` controller: keeps each FleetReport's status current. */
export function addReportController(
  operator: Operator,
  { nodeClient }: { readonly nodeClient?: Client } = {},
): void {
  const reports = operator.cache(FleetReport);
  const providers = operator.cache(Provider);
  const nodes = operator.cache(Node, { indexes: nodeIndexes, client: nodeClient });
  const pools = operator.cache(MachinePool, { indexes: machinePoolIndexes });
  const configs = operator.cache(ProvisioningRequestConfig);
  const provisioning = indexProvisioning(operator.cache);
  const kueue = [
    configs,
    ...[AdmissionCheck, Workload, ProvisioningRequest].map((kind: Resource) => operator.cache(kind)),
  ];

  const controller = operator.controller(reports, { name: "report" });
  const options = { optional: true, delayMs };
  for (const cache of [providers, pools, ...kueue] as Cache[])
    controller.watches(cache, () => reports.list(), options);
  controller.watches(nodes, () => reports.list(), {
    ...options,
    when: changed(({ metadata, spec }) => [metadata.annotations, spec?.providerID]),
  });
  controller.reconcile(async (report, context) => {
    const parts = {
      inventory: part([providers], () => inventoryPart(providers.list())),
      machinePools: part([pools, nodes], () => machinePoolsPart({ nodes, pools })),
      provisioning: part(kueue, () => provisioningPart(configs.list(), provisioning)),
    };
    const absent = Object.entries(parts).flatMap(([name, value]) => ("unavailable" in value ? [name] : []));
    const ready =
      absent.length === 0
        ? ({ status: "True", reason: "Complete", message: "every part is current" } as const)
        : ({
            status: "False",
            reason: "PartsUnavailable",
            message: `unavailable: ${absent.join(", ")}`,
          } as const);
    const conditions = setCondition(report.status?.conditions, { type: "Ready", ...ready }, new Date());
    await writeStatus(FleetReport, { object: report, status: { ...parts, conditions } }, context);
  });
}
