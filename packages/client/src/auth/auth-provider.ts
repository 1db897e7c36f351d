import type { RequestOptions } from "node:https";
import { messageOf } from "@kubeloom/api";
import type { KubeConfig } from "@kubernetes/client-node";
import { loadClientNode } from "../config/client-node.ts";
import type { Selection } from "../config/model.ts";
import { maskTokens } from "../redact.ts";
import type { Issued } from "./exec-plugin.ts";

const oidcAdvice =
  "its id-token is missing or has expired, and cannot be refreshed here. " +
  "Run any kubectl command and connect again, or use an exec plugin such as kubelogin";

/** Gets credentials from client-node's authenticators, or from those added to the caller's `KubeConfig`. */
export function createAuthProvider({ cluster, user, source }: Selection): () => Promise<Issued> {
  const name = user.authProvider?.name;
  // Without its refresh token: client-node's refresh throws, and a rotated token would be lost to kubectl.
  const settings = { ...user.authProvider?.config, ...(name === "oidc" && { "refresh-token": undefined }) };
  const authProvider = user.authProvider && { name, config: settings };

  return async () => {
    // A view of the caller's KubeConfig has its authenticators, but a cluster and a user of its own.
    const config = source ? (Object.create(source) as KubeConfig) : new (await loadClientNode()).KubeConfig();
    config.loadFromClusterAndUser(
      { name: cluster.name, server: cluster.server, skipTLSVerify: false },
      { name: user.name, authProvider },
    );
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options).catch((error: unknown) => {
      const problem = error instanceof SyntaxError ? "its token is malformed" : maskTokens(messageOf(error));
      throw new Error(`auth-provider ${name ?? "of the KubeConfig"} failed: ${problem}`);
    });
    const header = Object.entries(options.headers ?? {}).find(
      ([key]) => key.toLowerCase() === "authorization",
    );
    const [cert, key] = [options.cert, options.key].map((pem) =>
      typeof pem === "string" || Buffer.isBuffer(pem) ? pem.toString() : undefined,
    );
    if (authProvider && !header && !cert) {
      // Carrying on would mean asking as the anonymous user.
      throw new Error(
        `auth-provider ${name}: ${name === "oidc" ? oidcAdvice : "it is unknown or gave no credentials"}`,
      );
    }
    return { authorization: header && String(header[1]).trim(), cert, key };
  };
}
