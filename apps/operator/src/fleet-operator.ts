import type { Client } from "@kubeloom/api";
import {
  addPlacementController,
  addPlacementRuleController,
  type PlacementRuleControllerOptions,
} from "@kubeloom/placement/controller";
import { createOperator, type Operator, type OperatorOptions } from "@kubeloom/runtime";
import { addNodesController } from "./nodes/controller.ts";
import { addReportController } from "./report/controller.ts";

export const controllerNames = ["nodes", "report", "placementrule", "placement"] as const;
export type ControllerName = (typeof controllerNames)[number];

/** These act only on our own kinds. The others write what a hub's own controllers write, so they must be asked for. */
export const defaultControllers: readonly ControllerName[] = ["nodes", "report"];

export interface FleetOperatorOptions
  extends Omit<OperatorOptions, "name">, Omit<PlacementRuleControllerOptions, "concurrency"> {
  /** Default: `nodes` and `report`. */
  readonly controllers?: readonly ControllerName[];
  /** The cluster whose nodes are managed and reported. Default: the one that holds the policies and pools. */
  readonly nodeClient?: Client;
}

const controllers: Record<ControllerName, (operator: Operator, options: FleetOperatorOptions) => void> = {
  nodes: addNodesController,
  report: addReportController,
  placementrule: addPlacementRuleController,
  placement: addPlacementController,
};

/** The example operator, idle until its `run` is called. */
export function createFleetOperator(options: FleetOperatorOptions): Operator {
  const operator = createOperator({ ...options, name: "kubeloom" });
  for (const name of new Set(options.controllers ?? defaultControllers)) controllers[name](operator, options);
  return operator;
}
