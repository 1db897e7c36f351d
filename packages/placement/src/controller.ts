export { addPlacementRuleController, type PlacementRuleOptions } from "./rule/controller.ts";
