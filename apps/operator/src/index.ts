export { type ManifestOptions, operatorCrds, operatorManifests } from "./deploy/manifests.ts";
export {
  type ControllerName,
  controllerNames,
  createFleetOperator,
  defaultControllers,
  type FleetOperatorOptions,
} from "./fleet-operator.ts";
export { NodePolicy, nodePolicyProblems } from "./nodes/node-policy.ts";
export { FleetReport } from "./report/fleet-report.ts";
