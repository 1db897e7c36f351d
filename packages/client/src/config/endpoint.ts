import { proxyFromEnvironment } from "../http/proxy-rules.ts";
import type { Endpoint } from "../http/connection.ts";
import { KubeconfigError } from "./errors.ts";
import type { ClusterEntry, Environment } from "./model.ts";

/** An address without a scheme means `http`, as it does to kubectl. The text is never quoted: it may hold a password. */
function parseUrl(text: string, what: string, schemes: readonly string[]): URL {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url?.hostname && schemes.includes(url.protocol.slice(0, -1))) return url;
  throw new KubeconfigError(`${what} must be a URL with one of these schemes: ${schemes.join(", ")}`);
}

/** Where a cluster's server is, and the proxy to reach it through. */
export function endpointOf(cluster: ClusterEntry, env: Environment): Endpoint {
  const name = `cluster ${JSON.stringify(cluster.name)}`;
  const url = parseUrl(cluster.server, `the server of ${name}`, ["https", "http"]);
  const proxy = cluster.proxyUrl || proxyFromEnvironment(url, env);
  return {
    url,
    proxy: proxy
      ? parseUrl(proxy, `the proxy for ${name}`, ["http", "https", "socks5", "socks5h"])
      : undefined,
    serverName: cluster.tlsServerName,
    insecure: cluster.skipTLSVerify,
  };
}
