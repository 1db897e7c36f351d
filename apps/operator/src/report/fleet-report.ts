import { defineResource, type ObjectOf } from "@kubeloom/api";
import { z } from "zod";
import { apiVersion, conditions, readyColumns, sampleOf } from "../status.ts";

const names = sampleOf(z.string());
const unavailable = z
  .string()
  .optional()
  .describe("Why this part is empty: a kind is not served, or is forbidden.");

const workload = z.object({ name: z.string(), state: z.string().optional(), requests: names });
const check = z.object({ name: z.string(), workloads: sampleOf(workload) });

/** Asks for a summary of the fleet in its status. Every list has its full count and its first few items. */
export const FleetReport = defineResource({
  apiVersion,
  kind: "FleetReport",
  plural: "fleetreports",
  scope: "Cluster",
  columns: [
    { name: "Groups", type: "integer", jsonPath: ".status.inventory.groups.count" },
    { name: "Pools", type: "integer", jsonPath: ".status.machinePools.pools.count" },
    { name: "Configs", type: "integer", jsonPath: ".status.provisioning.configs.count" },
    ...readyColumns,
  ],
  schema: z.strictObject({
    spec: z.strictObject({}).optional(),
    status: z
      .object({
        inventory: z.object({
          unavailable,
          groups: sampleOf(z.object({ core: z.string(), providers: names })).optional(),
          problems: sampleOf(z.object({ reason: z.string(), message: z.string() })).optional(),
        }),
        machinePools: z.object({
          unavailable,
          pools: sampleOf(z.object({ name: z.string(), nodes: names, missingProviderIDs: names })).optional(),
        }),
        provisioning: z.object({
          unavailable,
          configs: sampleOf(z.object({ name: z.string(), checks: sampleOf(check) })).optional(),
        }),
        conditions,
      })
      .optional(),
  }),
});
export type FleetReport = ObjectOf<typeof FleetReport>;
