import { notBuilt } from "../suite.ts";

export const suite = notBuilt(
  "schedule",
  "score",
  "predicate",
  "taints",
  "matches",
  "validBindings",
  "eligibleSets",
  "availableClusters",
);
