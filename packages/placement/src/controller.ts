export { addPlacementController, type PlacementControllerOptions } from "./ocm/controller.ts";
export { addPlacementRuleController, type PlacementRuleControllerOptions } from "./rule/controller.ts";
