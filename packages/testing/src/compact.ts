import type { ControlPlaneAccess } from "./access.ts";

/**
 * Compacts etcd, so that older versions expire. A watch from one then fails only for a kind that
 * bypasses the API server's watch cache, such as Events.
 */
export async function compactEtcd({ etcd }: ControlPlaneAccess): Promise<void> {
  async function call(method: string, body: object) {
    const response = await fetch(`${etcd}/v3/kv/${method}`, { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`cannot compact etcd: ${await response.text()}`);
    return (await response.json()) as { header: { revision: string } };
  }
  // Two writes of our own, so that even a watch from the version that was the latest has lost one.
  const key = btoa("kubeloom-compaction");
  await call("put", { key });
  const { header } = await call("put", { key });
  await call("compaction", { revision: header.revision, physical: true });
}
