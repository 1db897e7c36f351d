import { existsSync } from "node:fs";
import path from "node:path";

const shared = path.resolve(import.meta.dirname, "../../shared/upstream");

export const casesFolder = path.resolve(process.env.KUBELOOM_CASES || path.join(shared, "cases"));

/** A folder of upstream's files: the one beside the cases if there is one, or else the default. */
export function upstreamFolder(name: "crds" | "examples" | "metadata"): string {
  const found = [path.dirname(casesFolder), shared].map((root) => path.join(root, name)).find(existsSync);
  if (!found) throw new Error(`upstream's ${name} folder is neither beside ${casesFolder} nor in ${shared}`);
  return found;
}
