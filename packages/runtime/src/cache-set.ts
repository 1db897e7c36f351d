import { setMaxListeners } from "node:events";
import {
  type Client,
  formatFieldSelector,
  formatSelector,
  type KubeObject,
  type Logger,
  type Resource,
  resourceName,
} from "@kubeloom/api";
import { viewOf } from "./cache-view.ts";
import type { Cache, CacheScope } from "./cache.ts";
import { Informer, type Projection } from "./informer.ts";
import { unusedName } from "./names.ts";
import { follow } from "./signals.ts";

export interface CacheEntry {
  readonly informer: Informer;
  readonly cache: Cache<KubeObject, string>;
}

interface Entry extends CacheEntry {
  readonly key: string;
  readonly project: Projection | undefined;
  running?: Promise<void>;
}

/** An operator's caches: one for each kind, cluster, selection and projection that was asked for. */
export class CacheSet {
  readonly #client: Client;
  readonly #log: Logger;
  readonly #stopped = new AbortController();
  #entries: Entry[] = [];
  #started = false;

  constructor(client: Client, log: Logger) {
    this.#client = client;
    this.#log = log;
    setMaxListeners(0, this.#stopped.signal);
  }

  get informers(): Informer[] {
    return this.#entries.map(({ informer }) => informer);
  }

  open(resource: Resource, options: CacheScope & { readonly project?: Projection } = {}): CacheEntry {
    const { client = this.#client, namespace, labels, fields, project } = options;
    if (namespace !== undefined && (namespace === "" || resource.scope === "Cluster")) {
      throw new TypeError(
        `a cache of ${resourceName(resource)} cannot be limited to the namespace "${namespace}"`,
      );
    }
    const scope = [
      resourceName(resource),
      namespace && `in ${namespace}`,
      labels && formatSelector(labels),
      fields && formatFieldSelector(fields),
      resource.metadataOnly && "(metadata)",
      project && "(projected)",
    ].map((part) => part || "");
    const description = scope.filter(Boolean).join(" ");
    // The description will not do: a label selector and a field selector can read the same.
    const key = JSON.stringify([(resource.versions ?? [resource]).map(({ version }) => version), scope]);
    const existing = this.#entries.find(
      (entry) => entry.key === key && entry.project === project && entry.informer.feed.client === client,
    );
    if (existing) return existing;

    const lifetime = follow(this.#stopped.signal);
    setMaxListeners(0, lifetime.signal);
    const informer = new Informer(
      { client, resource, selection: { namespace, labels, fields } },
      { name: unusedName(description, this.informers), log: this.#log, project, lifetime },
    );
    const entry: Entry = { key, project, informer, cache: viewOf(informer) };
    if (this.#started) entry.running = informer.run();
    this.#entries.push(entry);
    return entry;
  }

  /** The entry behind a cache, or the unrestricted cache of a kind. */
  resolve(kind: Resource | Cache): CacheEntry {
    if (!("resource" in kind)) return this.open(kind);
    const entry = this.#entries.find(({ cache }) => cache === kind);
    if (entry) return entry;
    throw new TypeError(`this cache of ${resourceName(kind.resource)} was removed, or is another operator's`);
  }

  remove(informer: Informer): void {
    this.#entries = this.#entries.filter((entry) => entry.informer !== informer);
    informer.remove();
  }

  start(): void {
    this.#started = true;
    for (const entry of this.#entries) entry.running = entry.informer.run();
  }

  async stop(reason: Error): Promise<void> {
    this.#stopped.abort(reason);
    for (const { running } of this.#entries) await running;
  }
}
