import { notBuilt } from "../suite.ts";

export const suite = notBuilt("karmada.divide", "karmada.webster");
