import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import type { AddressInfo, Server, Socket } from "node:net";
import path from "node:path";
import { type Client, defineResource, type Logger, typed } from "@kubeloom/api";
import { Namespace } from "@kubeloom/api/core";
import type { ControlPlaneAccess } from "@kubeloom/testing";

// What this package's tests share.

interface Review {
  status?: { userInfo: { username: string; uid?: string; groups: string[]; extra?: object } };
}

const SelfSubjectReview = defineResource({
  apiVersion: "authentication.k8s.io/v1",
  kind: "SelfSubjectReview",
  plural: "selfsubjectreviews",
  scope: "Cluster",
  schema: typed<Review>(),
});

export async function whoAmI(client: Client) {
  return (await client.create(SelfSubjectReview, { metadata: {} })).status?.userInfo;
}

export async function newNamespace(client: Client): Promise<string> {
  return (await client.create(Namespace, { metadata: { name: randomUUID() } })).metadata.name;
}

/** Writes files into a new folder that goes with the control plane. Objects become JSON; all are executable. */
export function folderWith(plane: ControlPlaneAccess, files: Record<string, string | object>): string {
  const folder = path.join(plane.folder, randomUUID());
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content), { mode: 0o700 });
  }
  return folder;
}

interface Overrides {
  readonly cluster?: object;
  readonly user?: object;
  readonly context?: object;
  readonly name?: string;
}

/** A kubeconfig's content. `user` replaces the token, and the other sections are added to. */
export function configFor({ server, ca, token }: ControlPlaneAccess, overrides: Overrides = {}) {
  const { cluster, user = { token }, context, name = "admin" } = overrides;
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster: { server, "certificate-authority-data": btoa(ca), ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
  };
}

/** The path of such a kubeconfig, with `files` beside it. */
export function kubeconfigFor(access: ControlPlaneAccess, overrides: Overrides, files = {}): string {
  return path.join(folderWith(access, { config: configFor(access, overrides), ...files }), "config");
}

export function recordingLogger(): Logger & { readonly lines: string[] } {
  const lines: string[] = [];
  const at = (level: string) => (_: object, message: string) => void lines.push(`${level}: ${message}`);
  const logger = {
    lines,
    debug: at("debug"),
    info: at("info"),
    warn: at("warn"),
    error: at("error"),
    child: () => logger,
  };
  return logger;
}

/** Listens on a free loopback port until disposed of. */
export async function listening(server: Server): Promise<Disposable & { readonly port: number }> {
  const sockets: Socket[] = [];
  server.on("connection", (socket: Socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Starts a watch, waits until it is open, and gives the promise of its first event. */
export async function openWatch(client: Client, ...[resource, options]: Parameters<Client["watch"]>) {
  let onOpen = () => {};
  const opened = new Promise<void>((resolve) => (onOpen = resolve));
  const first = (async () => {
    for await (const event of client.watch(resource, { ...options, onOpen })) {
      if (event.type !== "BOOKMARK") return event;
    }
    return undefined;
  })();
  await Promise.race([opened, first]);
  return { first };
}
