import { addPlacementRuleController } from "@kubeloom/placement/controller";
import { createOperator, type Operator, type OperatorOptions } from "@kubeloom/runtime";
import { addNodesController } from "./nodes/controller.ts";
import { addReportController } from "./report/controller.ts";

const controllers = {
  nodes: addNodesController,
  report: addReportController,
  placementrule: addPlacementRuleController,
} satisfies Record<string, (operator: Operator) => void>;

export type ControllerName = keyof typeof controllers;

export const controllerNames = Object.keys(controllers) as readonly ControllerName[];

/** These act only on our own kinds. The others write what a hub's own controllers write, so they must be asked for. */
export const defaultControllers: readonly ControllerName[] = ["nodes", "report"];

export interface FleetOperatorOptions extends Omit<OperatorOptions, "name"> {
  /** Default: `nodes` and `report`. */
  readonly controllers?: readonly ControllerName[];
}

/** The example operator, idle until its `run` is called. */
export function createFleetOperator(options: FleetOperatorOptions): Operator {
  const operator = createOperator({ ...options, name: "kubeloom" });
  for (const name of new Set(options.controllers ?? defaultControllers)) controllers[name](operator);
  return operator;
}
