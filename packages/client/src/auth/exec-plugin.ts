import { spawn } from "node:child_process";
import { once } from "node:events";
import { isatty } from "node:tty";
import { isRecord, messageOf } from "@kubeloom/api";
import type { ClusterEntry, Environment, ExecConfig } from "../config/model.ts";
import { maskTokens } from "../redact.ts";

/** What a plugin or an auth provider hands out. */
export interface Issued {
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
  /** In epoch milliseconds. */
  readonly expiresAt?: number;
}

export interface PluginContext {
  readonly cluster: ClusterEntry;
  readonly ca: string | undefined;
  readonly env: Environment;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

const maxOutputLength = 1024 * 1024;
const stderrShown = 500;

function execInfo(exec: ExecConfig, { cluster, ca }: PluginContext, interactive: boolean): string {
  const clusterInfo = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster.proxyUrl,
    config: cluster.execExtension ?? null,
  };
  const spec = { cluster: exec.provideClusterInfo ? clusterInfo : undefined, interactive };
  return JSON.stringify({ kind: "ExecCredential", apiVersion: exec.apiVersion, spec });
}

/** The plugin's standard output. */
async function run(exec: ExecConfig, context: PluginContext): Promise<string> {
  const interactive = exec.interactiveMode !== "Never" && isatty(0);
  if (exec.interactiveMode === "Always" && !interactive)
    throw new Error("needs a terminal, and there is none");
  const ownEnv = Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value]));
  const child = spawn(exec.command ?? "", exec.args ?? [], {
    env: { ...context.env, ...ownEnv, KUBERNETES_EXEC_INFO: execInfo(exec, context, interactive) },
    // A person at a terminal must see prompts and login links as they come.
    stdio: [interactive ? "inherit" : "ignore", "pipe", isatty(2) ? "inherit" : "pipe"],
  });
  const stop = new AbortController();
  const timer = setTimeout(
    () => stop.abort(`did not finish within ${context.timeoutMs} ms`),
    context.timeoutMs,
  );
  const onClose = () => stop.abort("was stopped, as the client is closed");
  context.signal.addEventListener("abort", onClose);
  let stdout = "";
  let stderr = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    if ((stdout += text).length > maxOutputLength) stop.abort("printed more than 1 MiB");
  });
  child.stderr
    ?.setEncoding("utf8")
    .on("data", (text: string) => (stderr = (stderr + text).slice(-maxOutputLength)));

  let problem: string;
  try {
    const { signal } = stop;
    // Like kubectl, do not wait for standard error, which a browser or an agent that it started may keep open.
    await Promise.all([
      once(child, "exit", { signal }),
      child.stdout && once(child.stdout, "close", { signal }),
    ]);
    if (child.exitCode === 0) return stdout;
    if (child.stderr?.readable) await once(child.stderr, "close", { signal }).catch(() => {});
    problem = `ended with ${child.signalCode ?? `exit code ${child.exitCode}`}`;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (stop.signal.aborted) problem = String(stop.signal.reason);
    else if (code === "ENOENT") problem = `was not found${exec.installHint ? `. ${exec.installHint}` : ""}`;
    else problem = `could not be started (${code})`;
    child.kill("SIGKILL");
  } finally {
    // A process that the plugin started may still hold the pipes.
    child.stdout?.destroy();
    child.stderr?.destroy();
    clearTimeout(timer);
    context.signal.removeEventListener("abort", onClose);
  }
  const said = maskTokens(stderr).trim().slice(-stderrShown);
  throw new Error(`${problem}${said && `: ${said}`}`.replace(/\s+/g, " ").trim());
}

function parseCredential(output: string, exec: ExecConfig): Issued {
  let reply: unknown;
  try {
    reply = JSON.parse(output);
  } catch {
    // The parser's message would quote the output.
    throw new Error("did not print JSON");
  }
  if (!isRecord(reply) || !isRecord(reply.status)) throw new Error("printed no ExecCredential status");
  if (exec.apiVersion && reply.apiVersion !== exec.apiVersion) {
    throw new Error(`did not answer in ${exec.apiVersion}, which the kubeconfig asks for`);
  }
  const { status } = reply;
  const [token, cert, key, expiry] = [
    "token",
    "clientCertificateData",
    "clientKeyData",
    "expirationTimestamp",
  ]
    .map((field) => status[field])
    .map((value) => (typeof value === "string" && value.trim()) || undefined);
  if (!cert !== !key) throw new Error("printed only one of a certificate and its key");
  if (!token && !cert) throw new Error("printed neither a token nor a certificate");
  return {
    authorization: token && `Bearer ${token}`,
    cert,
    key,
    expiresAt: Date.parse(expiry ?? "") || Infinity,
  };
}

/**
 * Runs a credential plugin by kubectl's protocol. client-node's runner cannot stand in: it has no deadline,
 * hides prompts and the expiry, and puts the plugin's output in its errors.
 */
export async function runExecPlugin(exec: ExecConfig, context: PluginContext): Promise<Issued> {
  context.signal.throwIfAborted();
  try {
    return parseCredential(await run(exec, context), exec);
  } catch (error) {
    throw new Error(`exec plugin ${exec.command} ${messageOf(error)}`);
  }
}
