import { jsonEquals, type KubeObject, resourceName } from "@kubeloom/api";
import type { Cache, ControllerBuilder, Mapper, Operator } from "@kubeloom/runtime";
import type { Cluster } from "../engine/cluster.ts";
import { noRegistryError } from "./live.ts";
import type { Registry } from "./registry.ts";

/** The clusters of several registries, from an operator's caches. */
export class Fleet {
  readonly #sources: readonly { registry: Registry; cache: Cache }[];
  readonly #clusters = new WeakMap<KubeObject, Cluster>();

  constructor(operator: Operator, registries: readonly Registry[]) {
    this.#sources = registries.map((registry) => ({ registry, cache: operator.cache(registry.resource) }));
  }

  /** Makes a controller follow the clusters. A change to nothing that placement reads is ignored. */
  watch<T extends KubeObject>(controller: ControllerBuilder<T>, map: Mapper<Cluster, T>): void {
    for (const { registry, cache } of this.#sources) {
      const read = (object: KubeObject) => this.#read(registry, object);
      controller.watches(cache, (object) => map(read(object)), {
        optional: true,
        when: (previous, current) => !jsonEquals(read(previous), read(current)),
      });
    }
  }

  clusters(): Cluster[] {
    return this.#sources.flatMap(({ registry, cache }) =>
      cache.status.state === "synced" ? cache.list().map((object) => this.#read(registry, object)) : [],
    );
  }

  /** Why nothing can be decided now, if that is so. */
  get outage(): string | undefined {
    const states = this.#sources.map(({ cache }) => cache.status);
    const forbidden = states.find(({ state }) => state === "forbidden");
    if (forbidden) return forbidden.lastError?.message;
    if (states.some(({ state }) => state === "synced")) return undefined;
    return noRegistryError(this.#sources.map(({ registry }) => registry)).message;
  }

  /** Why a cluster that has vanished may not really be gone: a registry that was in use has been removed. */
  async removal(signal: AbortSignal): Promise<string | undefined> {
    for (const { cache } of this.#sources) {
      const { hasSynced, state } = cache.status;
      if (hasSynced && (state !== "synced" || !(await cache.confirmServed({ signal })))) {
        return `the server no longer serves ${resourceName(cache.resource)}`;
      }
    }
    return undefined;
  }

  #read(registry: Registry, object: KubeObject): Cluster {
    let cluster = this.#clusters.get(object);
    if (!cluster) this.#clusters.set(object, (cluster = registry.toCluster(object)));
    return cluster;
  }
}
