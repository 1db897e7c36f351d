import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import { type ControlPlaneAccess, withKubeconfig } from "./access.ts";
import { adminRequest } from "./admin-request.ts";
import type { Binaries } from "./binaries.ts";
import { eventually } from "./eventually.ts";
import type { ProcessGroup } from "./process-group.ts";

export interface ServerOptions {
  /** More flags for kube-apiserver, such as `--feature-gates=…`. */
  readonly apiServerFlags?: readonly string[];
  readonly signal?: AbortSignal;
}

/** What a test can do to the two servers. */
export interface Servers {
  readonly access: ControlPlaneAccess;
  /** Kills kube-apiserver, runs `whileDown`, and starts it again at the same address. */
  restartApiServer(whileDown?: () => unknown): Promise<void>;
  /** Backs etcd up. The function it gives restores that backup and restarts both servers. Not on Windows. */
  backUp(): Promise<() => Promise<void>>;
}

const startTimeoutMs = 120_000;

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Starts etcd and kube-apiserver in a process group, and waits until they are ready. */
export async function startServers(
  group: ProcessGroup,
  binaries: Binaries,
  options: ServerOptions,
): Promise<Servers> {
  const { folder } = group;
  const file = (name: string) => path.join(folder, name);
  const [apiPort, etcdPort, peerPort] = await freePorts(3);
  const server = `https://127.0.0.1:${apiPort}`;
  const etcd = `http://127.0.0.1:${etcdPort}`;
  const peer = `http://127.0.0.1:${peerPort}`;
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  await writeFile(file("signing.key"), privateKey.export({ type: "sec1", format: "pem" }));
  await writeFile(file("tokens.csv"), `${token},admin,admin,system:masters\n`);

  const startEtcd = () =>
    group.start("etcd", binaries.etcd, [
      `--data-dir=${file("etcd")}`,
      "--unsafe-no-fsync",
      // A lone member still waits one election timeout, a second by default, before it serves.
      "--heartbeat-interval=20",
      "--election-timeout=200",
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
    ]);

  /** Gives the certificate that the server made for itself. */
  function startApiServer(): Promise<string> {
    group.start("kube-apiserver", binaries.kubeApiserver, [
      `--etcd-servers=${etcd}`,
      `--cert-dir=${folder}`,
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
    const signal = AbortSignal.any([group.failed, ...(options.signal ? [options.signal] : [])]);
    const ready = async () => {
      const ca = await readFile(file("apiserver.crt"), "utf8");
      for (const probe of ["/readyz", "/api/v1/namespaces/default"])
        await adminRequest({ server, ca, token }, probe);
      return ca;
    };
    return eventually(ready, { timeoutMs: startTimeoutMs, intervalMs: 100, signal });
  }

  async function restartApiServer(whileDown?: () => unknown) {
    await group.end("kube-apiserver");
    try {
      await whileDown?.();
    } finally {
      await startApiServer();
    }
  }

  async function backUp() {
    const backup = file(`backup-${randomUUID()}`);
    await group.whilePaused("etcd", () => cp(file("etcd"), backup, { recursive: true }));
    return () =>
      restartApiServer(async () => {
        await group.end("etcd");
        await rm(file("etcd"), { recursive: true });
        await cp(backup, file("etcd"), { recursive: true });
        startEtcd();
      });
  }

  startEtcd();
  const access = await withKubeconfig({ server, ca: await startApiServer(), token, etcd, folder });
  return { access, restartApiServer, backUp };
}
