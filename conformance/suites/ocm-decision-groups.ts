import { notBuilt } from "../suite.ts";

export const suite = notBuilt("groups", "satisfied", "misconfigured");
