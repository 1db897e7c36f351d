import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import path from "node:path";

/** How to reach a control plane. Plain data, so it can be handed to test workers. */
export interface ControlPlaneAccess {
  readonly server: string;
  /** The certificate to trust, as PEM. */
  readonly ca: string;
  readonly token: string;
  /** The path of a kubeconfig file with the three values above. */
  readonly kubeconfig: string;
  /** The URL of its etcd. */
  readonly etcd: string;
  /** Its scratch folder, which goes when it stops. */
  readonly folder: string;
}

/** Completes an access by writing its kubeconfig. */
export async function withKubeconfig(
  access: Omit<ControlPlaneAccess, "kubeconfig">,
): Promise<ControlPlaneAccess> {
  const { server, ca, token, folder } = access;
  const name = "kubeloom";
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    clusters: [{ name, cluster: { server, "certificate-authority-data": btoa(ca) } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  };
  const kubeconfig = path.join(folder, `kubeconfig-${randomUUID().slice(0, 8)}`);
  await writeFile(kubeconfig, JSON.stringify(config, null, 2), { mode: 0o600 });
  return { ...access, kubeconfig };
}
