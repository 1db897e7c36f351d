import { messageOf } from "@kubeloom/api";
import { type Binaries, findBinaries, type FindOptions } from "./binaries.ts";
import { type CrdOptions, installCrds } from "./crds.ts";
import { ProcessGroup } from "./process-group.ts";
import { type ServerOptions, type Servers, startServers } from "./servers.ts";

export interface ControlPlaneOptions extends CrdOptions, FindOptions, ServerOptions {}

export interface ControlPlane extends Servers, AsyncDisposable {
  /** The path of a kubeconfig for the administrator. */
  readonly kubeconfig: string;
  readonly binaries: Binaries;
  /** Ends both servers and removes their data. Safe to repeat. */
  stop(): Promise<void>;
}

const startAttempts = 3;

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
      const servers = await startServers(group, binaries, options);
      await installCrds(servers.access, options);
      return {
        ...servers,
        kubeconfig: servers.access.kubeconfig,
        binaries,
        stop,
        [Symbol.asyncDispose]: stop,
      };
    } catch (error) {
      await stop();
      // Another process can take a port between our finding it free and a server binding it.
      if (attempt === startAttempts || !messageOf(error).includes("address already in use")) throw error;
    }
  }
}
