import { jsonEquals, type KubeObject } from "@kubeloom/api";
import type { ControllerBuilder, Operator } from "@kubeloom/runtime";
import { type Cluster, compareClusters } from "../engine/cluster.ts";
import { perObject } from "../engine/lazy.ts";
import { type Affected, Input } from "../watch/input.ts";
import { noRegistryError } from "./live.ts";
import type { Registry } from "./registry.ts";

/** The clusters of several registries, from an operator's caches. */
export class Fleet {
  readonly #sources: readonly { registry: Registry; input: Input; read: (object: KubeObject) => Cluster }[];
  /** The last list, and the registries that were readable when it was made. */
  #listed: { clusters: readonly Cluster[]; from: string } | undefined;

  constructor(operator: Operator, registries: readonly Registry[]) {
    this.#sources = registries.map((registry) => ({
      registry,
      input: new Input(operator.cache(registry.resource)),
      read: perObject((object: KubeObject) => registry.toCluster(object)),
    }));
    for (const { input, read } of this.#sources) {
      input.cache.subscribe((change) => {
        if (change.type === "updated" && jsonEquals(read(change.previous), read(change.object))) return;
        this.#listed = undefined;
      });
    }
  }

  /** Makes a controller follow the clusters. A change to nothing that placement reads is ignored. */
  triggers<T extends KubeObject>(controller: ControllerBuilder<T>, affected: Affected<Cluster, T>): void {
    for (const { input, read } of this.#sources) {
      input.triggers(controller, (previous, current) => {
        const [before, after] = [previous && read(previous), current && read(current)];
        return jsonEquals(before, after) ? [] : affected(before, after);
      });
    }
  }

  /** In name order, which makes the engine's own sorting linear. */
  clusters(): readonly Cluster[] {
    const readable = this.#sources.filter(({ input }) => !input.outage);
    const from = readable.map(({ registry }) => registry.name).join();
    if (this.#listed?.from !== from) {
      const clusters = readable.flatMap(({ input, read }) =>
        input.cache.list().map((object) => read(object)),
      );
      this.#listed = { clusters: clusters.sort(compareClusters), from };
    }
    return this.#listed.clusters;
  }

  /** Why nothing can be decided now, if that is so. */
  get outage(): string | undefined {
    const inputs = this.#sources.map(({ input }) => input);
    const forbidden = inputs.find(({ cache }) => cache.status.state === "forbidden");
    if (forbidden) return forbidden.outage;
    if (inputs.some(({ outage }) => !outage)) return undefined;
    return noRegistryError(this.#sources.map(({ registry }) => registry)).message;
  }

  /** Why a cluster that has vanished may not really be gone: a registry that was in use has been removed. */
  async removal(signal: AbortSignal): Promise<string | undefined> {
    const used = this.#sources.filter(({ input }) => input.cache.status.hasSynced);
    return (await Promise.all(used.map(({ input }) => input.removal(signal)))).find(Boolean);
  }
}
