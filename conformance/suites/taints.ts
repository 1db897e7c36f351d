import { notBuilt } from "../suite.ts";

export const suite = notBuilt("parse", "remove", "existing", "merge", "command");
