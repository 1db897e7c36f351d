import { notBuilt } from "../suite.ts";

export const suite = notBuilt(
  "plan",
  "install",
  "customPlan",
  "checkUpgrade",
  "upgradeInfo",
  "contracts",
  "nextVersion",
  "seriesForContract",
  "parseVersion",
);
