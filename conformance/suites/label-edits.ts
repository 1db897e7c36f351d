import { notBuilt } from "../suite.ts";

export const suite = notBuilt("parse", "conflict", "edit");
