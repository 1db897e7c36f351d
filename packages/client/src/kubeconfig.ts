import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import path from "node:path";
import type { ConnectionOptions } from "node:tls";
import { messageOf } from "@kubeloom/api";
import type { KubeConfig } from "@kubernetes/client-node";

export interface Credentials {
  readonly tls: ConnectionOptions;
  readonly headers: Readonly<Record<string, string>>;
}

/** One cluster and one identity, fixed for the life of a client. */
export interface Cluster {
  readonly server: string;
  readonly namespace: string;
  credentials(): Promise<Credentials>;
}

const credentialLifeMs = 10_000;

function readConfig(config: KubeConfig, source: string | KubeConfig | undefined): void {
  if (typeof source === "object") return config.loadFromString(source.exportConfig());
  const listed = process.env.KUBECONFIG?.split(path.delimiter).filter(Boolean) ?? [];
  const places = source ? [source] : listed.length > 0 ? listed : [path.join(homedir(), ".kube", "config")];
  const files = places.filter((file) => existsSync(file));
  if (files.length === 0) {
    if (!source && process.env.KUBERNETES_SERVICE_HOST) return config.loadFromCluster();
    throw new Error(`there is no kubeconfig at ${places.join(" or ")}`);
  }
  // As in kubectl, the first file that sets something wins.
  const merged = { clusters: [...config.clusters], users: [...config.users], contexts: [...config.contexts] };
  let currentContext = "";
  for (const file of files) {
    try {
      config.loadFromFile(file);
    } catch (error) {
      // The parser's further lines quote the file, credentials included.
      throw new Error(`cannot read kubeconfig ${file}: ${messageOf(error).split("\n")[0]}`);
    }
    merged.clusters.push(...config.clusters);
    merged.users.push(...config.users);
    merged.contexts.push(...config.contexts);
    currentContext ||= config.currentContext;
  }
  config.loadFromOptions({ ...merged, currentContext });
}

async function obtainCredentials(config: KubeConfig): Promise<Credentials> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  const { ca, cert, key, servername, rejectUnauthorized = true, auth, headers = {} } = options;
  const pairs = Object.entries(headers).map(
    ([name, value]) => [name.toLowerCase(), String(value).trim()] as const,
  );
  return {
    tls: { ca, cert, key, rejectUnauthorized, ...(servername && { servername }) },
    headers: {
      ...(auth && { authorization: `Basic ${Buffer.from(auth).toString("base64")}` }),
      ...Object.fromEntries(pairs),
    },
  };
}

export async function loadCluster(options: {
  kubeconfig?: string | KubeConfig;
  context?: string;
}): Promise<Cluster> {
  // Importing client-node costs about 0.4 s, so only programs that connect pay for it.
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  readConfig(config, options.kubeconfig);
  if (options.context) config.setCurrentContext(options.context);
  const context = config.getContextObject(config.currentContext);
  if (!context) throw new Error(`the kubeconfig has no context ${JSON.stringify(config.currentContext)}`);
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error(`the kubeconfig has no cluster ${JSON.stringify(context.cluster)}`);

  let latest: { credentials: Promise<Credentials>; until: number } | undefined;
  return {
    server: cluster.server,
    namespace: context.namespace?.trim() || "default",
    credentials() {
      const now = performance.now();
      if (!latest || now > latest.until) {
        latest = { credentials: obtainCredentials(config), until: now + credentialLifeMs };
      }
      return latest.credentials;
    },
  };
}
