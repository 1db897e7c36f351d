import type { Client, Logger } from "@kubeloom/api";
import type { KubeConfig } from "@kubernetes/client-node";
import { createClient } from "./client.ts";
import { loadCluster } from "./kubeconfig.ts";
import { Requester } from "./requester.ts";
import { Transport } from "./transport.ts";

export interface ConnectOptions {
  /** A kubeconfig file, or a loaded `KubeConfig`. Default: `KUBECONFIG`, the home config, then the pod's account. */
  readonly kubeconfig?: string | KubeConfig;
  /** Default: the kubeconfig's current context. */
  readonly context?: string;
  /** The name that writes are recorded under in `managedFields`. Default: `kubeloom`. */
  readonly fieldManager?: string;
  /** The deadline of each request, and of opening a watch. Default: 60,000. */
  readonly timeoutMs?: number;
  /** Gets each of the server's warnings once. Default: they become process warnings. */
  readonly logger?: Logger;
}

export interface ClusterClient extends Client, Disposable {
  readonly server: string;
  /** The namespace of the context or of the pod, or else `default`. */
  readonly namespace: string;
  /** Drops the connections and fails calls in flight. An idle client does not keep the process alive. */
  close(): void;
}

/** A client for one cluster. It connects when first used. */
export async function connect(options: ConnectOptions = {}): Promise<ClusterClient> {
  const { fieldManager = "kubeloom", timeoutMs = 60_000, logger } = options;
  const cluster = await loadCluster(options);
  const transport = new Transport(cluster);
  const warn = (message: string) =>
    logger
      ? logger.warn({ server: cluster.server }, message)
      : process.emitWarning(message, "KubernetesWarning");
  const close = () => transport.close();
  return {
    ...createClient(new Requester(transport, { timeoutMs, warn }), fieldManager),
    server: cluster.server,
    namespace: cluster.namespace,
    close,
    [Symbol.dispose]: close,
  };
}
