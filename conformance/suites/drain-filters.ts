import { notBuilt } from "../suite.ts";

export const suite = notBuilt("default");
