import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import { messageOf } from "@kubeloom/api";
import { adminRequest, type ControlPlaneAccess } from "./admin-request.ts";
import { type Binaries, findBinaries, type FindOptions } from "./binaries.ts";
import { type CrdOptions, installCrds } from "./crds.ts";
import { eventually } from "./eventually.ts";
import { ProcessGroup } from "./process-group.ts";

export interface ControlPlaneOptions extends CrdOptions, FindOptions {
  /** More flags for kube-apiserver, such as `--feature-gates=…`. */
  readonly apiServerFlags?: readonly string[];
}

export interface ControlPlane extends AsyncDisposable {
  /** The path of a kubeconfig for the administrator. */
  readonly kubeconfig: string;
  readonly access: ControlPlaneAccess;
  readonly binaries: Binaries;
  /** Ends both servers and removes their data. Safe to repeat. */
  stop(): Promise<void>;
}

const startTimeoutMs = 120_000;
const startAttempts = 3;

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function kubeconfigFor({ server, ca, token }: ControlPlaneAccess): object {
  const name = "kubeloom";
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster: { server, "certificate-authority-data": btoa(ca) } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
}

async function launch(group: ProcessGroup, binaries: Binaries, options: ControlPlaneOptions) {
  const file = (name: string) => path.join(group.folder, name);
  const [apiPort, etcdPort, peerPort] = await freePorts(3);
  const server = `https://127.0.0.1:${apiPort}`;
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const peerUrl = `http://127.0.0.1:${peerPort}`;
  const token = randomUUID();

  group.start("etcd", binaries.etcd, [
    `--data-dir=${file("etcd")}`,
    "--unsafe-no-fsync",
    `--listen-client-urls=${etcdUrl}`,
    `--advertise-client-urls=${etcdUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ]);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  await writeFile(file("signing.key"), privateKey.export({ type: "sec1", format: "pem" }));
  await writeFile(file("tokens.csv"), `${token},admin,admin,system:masters\n`);
  group.start("kube-apiserver", binaries.kubeApiserver, [
    `--etcd-servers=${etcdUrl}`,
    `--cert-dir=${group.folder}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    `--secure-port=${apiPort}`,
    `--token-auth-file=${file("tokens.csv")}`,
    "--authorization-mode=RBAC",
    `--service-account-key-file=${file("signing.key")}`,
    `--service-account-signing-key-file=${file("signing.key")}`,
    `--service-account-issuer=${server}`,
    "--service-cluster-ip-range=10.0.0.0/24",
    "--disable-admission-plugins=ServiceAccount",
    ...(options.apiServerFlags ?? []),
  ]);

  const signals = [group.failed, ...(options.signal ? [options.signal] : [])];
  const access = await eventually(
    async () => {
      const ca = await readFile(file("apiserver.crt"), "utf8");
      const candidate = { server, ca, token, kubeconfig: file("kubeconfig") };
      for (const probe of ["/readyz", "/api/v1/namespaces/default"]) {
        const reply = await adminRequest(candidate, probe);
        if (reply.status !== 200) throw new Error(`kube-apiserver is not ready: ${reply.text}`);
      }
      return candidate;
    },
    { timeoutMs: startTimeoutMs, intervalMs: 100, signal: AbortSignal.any(signals) },
  );
  await writeFile(access.kubeconfig, JSON.stringify(kubeconfigFor(access), null, 2), { mode: 0o600 });
  await installCrds(access, options);
  return access;
}

/**
 * Starts a real etcd and kube-apiserver on free loopback ports, and installs CRDs. There are no
 * controllers and no kubelets. Both servers end with this process, however it ends.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const binaries = await findBinaries(options);
  for (let attempt = 1; ; attempt++) {
    const group = new ProcessGroup();
    let stopping: Promise<void> | undefined;
    const stop = () => (stopping ??= group.stop());
    try {
      const access = await launch(group, binaries, options);
      return { access, kubeconfig: access.kubeconfig, binaries, stop, [Symbol.asyncDispose]: stop };
    } catch (error) {
      await stop();
      // Another process can take a port between our finding it free and a server binding it.
      if (attempt === startAttempts || !messageOf(error).includes("address already in use")) throw error;
    }
  }
}
