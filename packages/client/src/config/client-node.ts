import { createRequire } from "node:module";

function installedVersion(): string {
  try {
    const manifest: unknown = createRequire(import.meta.url)("@kubernetes/client-node/package.json");
    return (manifest as { version: string }).version;
  } catch {
    // A bundled program has no package to look at.
    return "";
  }
}

/** client-node 2 declares no `engines`, and on an older Node its import dies with an unrelated `TypeError`. */
export function versionProblem(
  clientNode = installedVersion(),
  node = process.versions.node,
): string | undefined {
  const isOlder = (version: string, than: string) => {
    const [major = 0, minor = 0] = version.split(".").map(Number);
    const [thanMajor = 0, thanMinor = 0] = than.split(".").map(Number);
    return (major - thanMajor || minor - thanMinor) < 0;
  };
  if (isOlder(clientNode, "2.0") || !isOlder(node, "22.19")) return undefined;
  return `@kubernetes/client-node ${clientNode} needs Node 22.19 or later, and this is Node ${node}: install @kubernetes/client-node@1`;
}

/** The whole of client-node, which takes about 0.4 s to load. */
export async function loadClientNode(): Promise<typeof import("@kubernetes/client-node")> {
  // Checked first, as on Node 20 that import's failure ends the process even when it is caught.
  const problem = versionProblem();
  if (problem) throw new Error(problem);
  return import("@kubernetes/client-node");
}
