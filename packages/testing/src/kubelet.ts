import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, formatTime, isApiError } from "@kubeloom/api";
import { Pod } from "@kubeloom/api/core";

export interface KubeletOptions {
  /** Default: all namespaces. */
  readonly namespace?: string;
  /** The nodes whose pods it runs. Default: all. */
  readonly nodes?: readonly string[];
  /** How long a deleted pod takes to stop. Default: 0. */
  readonly terminationMs?: number;
}

export interface Kubelet extends AsyncDisposable {
  /** Rejects if the server refused something that it had to do. */
  stop(): Promise<void>;
}

/** Stands in for kubelets: marks each pod that has a node as running and ready, and finishes its deletion. */
export function startKubelet(
  client: Client,
  { namespace, nodes, terminationMs = 0 }: KubeletOptions = {},
): Kubelet {
  const abort = new AbortController();
  const { signal } = abort;
  setMaxListeners(0, signal);
  const stopping = new Set<string | undefined>();
  let refusal: unknown;
  const noteRefusal = (error: unknown) => {
    if (isApiError(error, "Forbidden", "Unauthorized", "Invalid")) refusal ??= error;
  };

  async function tend({ metadata, spec, status }: Pod): Promise<void> {
    const { uid, resourceVersion, deletionTimestamp } = metadata;
    if (!spec?.nodeName || (nodes && !nodes.includes(spec.nodeName)) || stopping.has(uid)) return;
    if (deletionTimestamp) {
      stopping.add(uid);
      await sleep(terminationMs, undefined, { signal });
      const options = { gracePeriodSeconds: 0, preconditions: { uid }, signal };
      await client.delete(Pod, metadata, options).finally(() => stopping.delete(uid));
    } else if (status?.phase === "Pending") {
      const conditions = [{ type: "Ready", status: "True", lastTransitionTime: formatTime(new Date()) }];
      // Guarded, so that a status that the test has set meanwhile stays.
      const body = { metadata: { resourceVersion }, status: { phase: "Running", conditions } };
      await client.status.patch(Pod, metadata, { type: "merge", body }, { signal });
    }
  }

  async function listAndWatch(): Promise<void> {
    let resourceVersion;
    for await (const page of client.pages(Pod, { namespace, signal })) {
      resourceVersion = page.resourceVersion;
      for (const pod of page.items) tend(pod).catch(noteRefusal);
    }
    for await (const event of client.watch(Pod, { namespace, resourceVersion, signal })) {
      if (event.type === "ADDED" || event.type === "MODIFIED") tend(event.object).catch(noteRefusal);
    }
  }

  async function run(): Promise<void> {
    while (!signal.aborted) {
      await listAndWatch().catch(noteRefusal);
      await sleep(100, undefined, { signal }).catch(() => {});
    }
  }

  const running = run();
  async function stop(): Promise<void> {
    abort.abort();
    await running;
    if (refusal) throw refusal;
  }
  return { stop, [Symbol.asyncDispose]: stop };
}
