import { assertValid, type Client, type Logger, messageOf } from "@kubeloom/api";
import type { KubeConfig } from "@kubernetes/client-node";
import { CredentialCache } from "./auth/credential-cache.ts";
import { credentialSource } from "./auth/credentials.ts";
import { longestTimerMs } from "./call.ts";
import { createClient } from "./client.ts";
import { versionProblem } from "./config/client-node.ts";
import { refuseConflicts } from "./config/conflicts.ts";
import { endpointOf } from "./config/endpoint.ts";
import { select } from "./config/select.ts";
import { Pool } from "./http/pool.ts";
import { Requester } from "./requester.ts";
import { type RateLimit, Throttle } from "./throttle.ts";
import { warningReporter } from "./warnings.ts";

export interface ConnectOptions {
  /** A kubeconfig file, or a loaded `KubeConfig`. Default: `KUBECONFIG` or the home config, then the pod's account. */
  readonly kubeconfig?: string | KubeConfig;
  /** Default: the kubeconfig's current context. */
  readonly context?: string;
  /** Where `KUBECONFIG`, `HOME` and the proxy variables are read, and what exec plugins inherit. Default: `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The name that writes are recorded under in `managedFields`. Default: `kubeloom`. */
  readonly fieldManager?: string;
  /** The deadline of each request with its retries, and of opening a watch. Default: 60,000. */
  readonly timeoutMs?: number;
  /** A connection that has gone silent, or does not open, is dropped within this time. Default: 30,000. */
  readonly silenceTimeoutMs?: number;
  /** Paces requests, apart from watches and `priority` ones. Default: none, which leaves it to the server. */
  readonly rateLimit?: RateLimit;
  /** The most that a reply, an item of a list or a watch event may take. Default: 64 MiB. */
  readonly maxObjectBytes?: number;
  /** Gets each of the server's warnings once, and retries at debug level. Default: warnings become process warnings. */
  readonly logger?: Logger;
}

export interface ClientStats {
  /** Attempts at a request, retries included. */
  readonly requests: number;
  readonly retries: number;
  /** Times that another writer came first during `modify`. */
  readonly conflicts: number;
  /** Connections that were dropped for being silent. */
  readonly silentConnections: number;
  /** Connections that are open or opening now. */
  readonly connections: number;
}

export interface ClusterClient extends Client, Disposable {
  readonly server: string;
  /** The namespace of the context or of the pod, or else `default`. */
  readonly namespace: string;
  stats(): ClientStats;
  /** Drops the connections and fails calls in flight. An idle client does not keep the process alive. */
  close(): void;
}

function checkNumbers({ timeoutMs, silenceTimeoutMs, maxObjectBytes, rateLimit }: ConnectOptions): void {
  const numbers = {
    timeoutMs,
    silenceTimeoutMs,
    maxObjectBytes,
    "rateLimit.perSecond": rateLimit && (rateLimit.perSecond ?? 0),
    "rateLimit.burst": rateLimit?.burst,
  };
  const problems = Object.entries(numbers)
    .filter(([, value = 1]) => !(value > 0 && value <= longestTimerMs))
    .map(([field]) => ({ field, message: `must be a number above 0 and at most ${longestTimerMs}` }));
  assertValid("an option of connect", problems);
}

/** A client for the cluster and identity that kubectl would use. It connects when first used. */
export async function connect(options: ConnectOptions = {}): Promise<ClusterClient> {
  checkNumbers(options);
  const { kubeconfig, context, env = process.env, fieldManager = "kubeloom", logger } = options;
  const { timeoutMs = 60_000, silenceTimeoutMs = 30_000, maxObjectBytes = 64 * 1024 * 1024 } = options;
  const selection = await select({ kubeconfig, context, env });
  const endpoint = endpointOf(selection.cluster, env);
  const overTls = endpoint.url.protocol === "https:";
  if (overTls) refuseConflicts(selection);

  const server = (endpoint.url.origin + endpoint.url.pathname).replace(/\/$/, "");
  const warn = (message: string) =>
    logger ? logger.warn({ server }, message) : process.emitWarning(message, "KubernetesWarning");
  const problem = versionProblem();
  if (problem) warn(problem);

  const counts = { requests: 0, retries: 0, conflicts: 0, silentConnections: 0 };
  const closing = new AbortController();
  const poolOptions = { silenceTimeoutMs, onSilence: () => counts.silentConnections++ };
  const pool = new Pool(endpoint, poolOptions);
  const priorityPool = new Pool(endpoint, { ...poolOptions, impatient: true });
  const credentials = new CredentialCache(
    // A plugin is ended a little before its callers give up, so that they learn what it said.
    credentialSource(selection, {
      env,
      timeoutMs: Math.ceil(timeoutMs * 0.9),
      overTls,
      signal: closing.signal,
    }),
    (error) =>
      closing.signal.aborted ||
      warn(`cannot renew credentials, so the last ones stay in use: ${messageOf(error)}`),
  );
  const requester = new Requester({
    server,
    pool,
    priorityPool,
    credentials,
    throttle: new Throttle(options.rateLimit),
    timeoutMs,
    maxObjectBytes,
    onWarningHeader: warningReporter(warn),
    onAttempt: () => counts.requests++,
    onRetry({ message }, delayMs) {
      counts.retries++;
      logger?.debug({ server, delayMs: Math.round(delayMs) }, `trying again: ${message}`);
    },
  });
  const onConflict = (message: string) => {
    counts.conflicts++;
    logger?.debug({ server }, message);
  };
  const close = () => {
    requester.close();
    closing.abort();
  };
  return {
    ...createClient(requester, { fieldManager, maxObjectBytes, onConflict }),
    server,
    namespace: selection.namespace || "default",
    stats: () => ({ ...counts, connections: pool.size + priorityPool.size }),
    close,
    [Symbol.dispose]: close,
  };
}
