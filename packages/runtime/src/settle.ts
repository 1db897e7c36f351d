import { setTimeout as sleep } from "node:timers/promises";
import { isApiError, type KubeObject, metadataOnly } from "@kubeloom/api";
import type { Informer } from "./informer.ts";
import type { Workings } from "./workings.ts";

const horizonMs = 1000;

/** Whether the cache shows what the server would list now. */
async function isCurrent(informer: Informer, signal: AbortSignal | undefined): Promise<boolean> {
  const { feed, store } = informer;
  try {
    const listed = await feed.client.list(metadataOnly(feed.resource), { ...feed.selection, signal });
    const isCached = ({ metadata }: KubeObject) =>
      store.get(metadata)?.metadata.resourceVersion === metadata.resourceVersion;
    return informer.state === "synced" && listed.length === store.size && listed.every(isCached);
  } catch (error) {
    if (!isApiError(error, "NotServed", "Forbidden")) throw error;
    return informer.state === "not-served" || informer.state === "forbidden";
  }
}

/** Resolves when every cache equals the server, and no run is under way, due soon, or started meanwhile. */
export async function settle(workings: Workings, signal: AbortSignal | undefined): Promise<void> {
  const { controllers, caches } = workings;
  const busy = () => controllers.some((each) => each.hasWork(horizonMs));
  const runs = () => controllers.reduce((sum, each) => sum + each.started, 0);
  for (;;) {
    if (workings.phase === "stopped") throw new Error("the operator has stopped");
    if (!busy()) {
      const before = runs();
      const current = await Promise.all(caches.informers.map((each) => isCurrent(each, signal)));
      if (current.every(Boolean) && runs() === before && !busy()) return;
    }
    await sleep(25, undefined, { signal });
  }
}
