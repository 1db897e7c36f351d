import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import path from "node:path";
import type { Environment, Selection } from "./model.ts";

export const serviceAccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount";

/** The pod's own cluster and service account, if this process runs in a pod that has one. */
export async function inCluster(env: Environment, folder: string): Promise<Selection | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = path.join(folder, "token");
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const caFile = path.join(folder, "ca.crt");
  const namespace =
    env.POD_NAMESPACE || (await readFile(path.join(folder, "namespace"), "utf8").catch(() => ""));
  return {
    cluster: {
      name: "in-cluster",
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      caFile: existsSync(caFile) ? caFile : undefined,
      skipTLSVerify: false,
    },
    user: { name: "service account", tokenFile },
    namespace: namespace.trim() || undefined,
  };
}
