import { keyOf, type KubeObject, labelMatcher, parseSelector } from "@kubeloom/api";
import type { Store, StoreReader } from "@kubeloom/indexers";
import type { Cache, CacheControls, WaitOptions } from "./cache.ts";
import { NotSyncedError } from "./errors.ts";
import type { Informer } from "./informer.ts";
import { isOlder } from "./versions.ts";

type Reader = StoreReader<KubeObject, string>;

const notReads = new Set(["constructor", "set", "delete", "replace", "clear", "addIndexes"]);

/** Gives `target` every read that the store has, each behind `check`. */
function withReads<T extends object>(
  target: T,
  store: Store<KubeObject, string>,
  check: () => void,
): T & Reader {
  // The members are found at run time, so the compiler cannot follow.
  const members = store as unknown as Record<string, unknown>;
  for (const name of [store, Object.getPrototypeOf(store) as object].flatMap(Object.getOwnPropertyNames)) {
    if (notReads.has(name) || name in target) continue;
    const member = members[name];
    if (typeof member === "function") {
      const value = (...args: unknown[]): unknown => (check(), member.apply(store, args));
      Object.defineProperty(target, name, { value });
    } else Object.defineProperty(target, name, { get: () => (check(), members[name]) });
  }
  return target as T & Reader;
}

/** What users get of an informer: its reads, its status and ways to wait for it. */
export function viewOf(informer: Informer): Cache<KubeObject, string> {
  const { feed, health, store, waiters } = informer;
  const { client, resource, selection } = feed;
  const matchesLabels = labelMatcher(parseSelector(selection.labels ?? []));

  function notSynced(problem: string): NotSyncedError {
    const cause = health.lastError;
    return new NotSyncedError(
      `the cache of ${informer.name} ${problem}${cause ? `: ${cause.message}` : ""}`,
      { cause },
    );
  }

  function wait(
    { key, goal }: { key: string; goal: string },
    holds: () => boolean,
    options: WaitOptions = {},
  ) {
    const timeoutError = (timeoutMs: number) => notSynced(`has not ${goal} within ${timeoutMs} ms`);
    return waiters.wait({ key, holds: () => health.hasSynced && holds(), timeoutError }, options);
  }

  const controls: CacheControls<KubeObject> = {
    resource,
    get status() {
      return health.status;
    },
    subscribe: (listener) => informer.subscribe(listener),
    whenSynced: (options) => wait({ key: "", goal: "synced" }, () => true, options),

    async waitFor({ metadata }, options) {
      const { resourceVersion, namespace, labels } = metadata;
      const key = keyOf(metadata);
      if (!resourceVersion)
        throw new TypeError(`${key} has no resourceVersion: pass what the write returned`);
      const belongs = (!selection.namespace || selection.namespace === namespace) && matchesLabels(labels);
      const seen = () => {
        const cached = store.get(metadata);
        if (cached ? cached.metadata.resourceVersion === resourceVersion : !belongs) return true;
        return isOlder(informer.version ?? "", resourceVersion) === false;
      };
      return wait({ key, goal: `seen the write to ${key}` }, seen, options);
    },

    waitForDeletion({ metadata }, options) {
      const key = keyOf(metadata);
      const gone = () => {
        const cached = store.get(metadata)?.metadata;
        return (
          !cached || cached.deletionTimestamp !== undefined || cached.uid !== (metadata.uid ?? cached.uid)
        );
      };
      return wait({ key, goal: `seen the deletion of ${key}` }, gone, options);
    },

    async confirmServed(options) {
      const served = await client.discover(resource, options);
      // Discovery drops the verb `create` from a kind whose CRD is terminating.
      return served?.verbs.includes("create") ?? false;
    },
  };

  return withReads(controls, store, () => {
    if (!health.hasSynced) throw notSynced("has not synced");
  });
}
