import { type Resource, resourceName, setCondition } from "@kubeloom/api";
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
import type { Operator } from "@kubeloom/runtime";
import { writeStatus } from "../status.ts";
import { FleetReport } from "./fleet-report.ts";
import { inventoryPart, machinePoolsPart, provisioningPart } from "./parts.ts";

/** The kinds that each part is made from. */
const inputs = {
  inventory: [Provider],
  machinePools: [MachinePool, Node],
  provisioning: [ProvisioningRequestConfig, AdmissionCheck, Workload, ProvisioningRequest],
} satisfies Record<string, Resource[]>;

/** Workloads can change many times a second, and one report covers them all. */
const delayMs = 500;

/** The `report` controller: keeps each FleetReport's status current. */
export function addReportController(operator: Operator): void {
  const reports = operator.cache(FleetReport);
  const nodes = operator.cache(Node, { indexes: nodeIndexes });
  const pools = operator.cache(MachinePool, { indexes: machinePoolIndexes });
  const provisioning = indexProvisioning(operator.cache);

  function part<T>(kinds: readonly Resource[], make: () => T): T | { unavailable: string } {
    const reasons = kinds.flatMap((kind) => {
      const { state } = operator.cache(kind).status;
      return state === "synced" ? [] : [`${resourceName(kind)} is ${state.replace("-", " ")}`];
    });
    return reasons.length > 0 ? { unavailable: reasons.join("; ") } : make();
  }

  const controller = operator.controller(reports, { name: "report" });
  for (const kind of Object.values<Resource[]>(inputs).flat()) {
    controller.watches(kind, () => reports.list(), { optional: true, delayMs });
  }
  controller.reconcile(async (report, context) => {
    const parts = {
      inventory: part(inputs.inventory, () => inventoryPart(operator.cache(Provider).list())),
      machinePools: part(inputs.machinePools, () => machinePoolsPart({ nodes, pools })),
      provisioning: part(inputs.provisioning, () =>
        provisioningPart(operator.cache(ProvisioningRequestConfig).list(), provisioning),
      ),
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
