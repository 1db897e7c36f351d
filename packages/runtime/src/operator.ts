import { once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, KubeObject, Logger, Resource } from "@kubeloom/api";
import type { Indexes } from "@kubeloom/indexers";
import type { Cache } from "./cache.ts";
import { buildController, type ControllerBuilder, type ControllerOptions } from "./controller-builder.ts";
import { Controller } from "./controller.ts";
import { EventRecorder } from "./events.ts";
import { Informer } from "./informer.ts";
import { stderrLogger } from "./logger.ts";

export interface OperatorOptions {
  /** The source of its Events. */
  readonly name: string;
  readonly client: Client;
  /** Default: JSON lines on standard error. */
  readonly logger?: Logger;
  /** How long a stop waits for reconciles under way before it aborts them. Default: 10,000. */
  readonly stopTimeoutMs?: number;
}

export interface CacheOptions<T, Name extends string> {
  readonly indexes?: Indexes<T, Name>;
}

export interface Operator {
  readonly client: Client;
  readonly log: Logger;
  /** The cache of a kind. Everyone who asks for that kind shares one watch, and adds indexes to one store. */
  readonly cache: <T extends KubeObject, Name extends string = never>(
    resource: Resource<T>,
    options?: CacheOptions<NoInfer<T>, Name>,
  ) => Cache<T, Name>;
  /** Begins a controller for a kind. It runs while its caches are synced. */
  controller<T extends KubeObject>(
    kind: Resource<T> | Cache<T>,
    options?: ControllerOptions<NoInfer<T>>,
  ): ControllerBuilder<T>;
  /** Runs until the signal is aborted, then lets reconciles finish and resolves. An operator runs once. */
  run(options: { readonly signal: AbortSignal }): Promise<void>;
  /**
   * For tests: resolves when every cache equals the server and no reconcile is running or due within
   * a second. It lists every kind, and on a cluster that keeps changing it may never resolve.
   */
  settled(options?: { readonly signal?: AbortSignal }): Promise<void>;
}

const settleHorizonMs = 1000;

function cacheKey(resource: Resource): string {
  const { plural, metadataOnly = false, versions = [resource] } = resource;
  return `${plural} ${versions.map(({ apiVersion }) => apiVersion).join()} ${metadataOnly}`;
}

/** An idle operator. Add caches and controllers, before `run` or during it. */
export function createOperator(options: OperatorOptions): Operator {
  const { name, client, logger: log = stderrLogger(), stopTimeoutMs = 10_000 } = options;
  const stopped = new AbortController();
  setMaxListeners(0, stopped.signal);
  const recorder = new EventRecorder(client, { component: name, log });
  const informers = new Map<string, Informer>();
  const controllers: Controller[] = [];
  let watching: Promise<void>[] | undefined;

  function informerFor(kind: Resource | Cache): Informer {
    if (kind instanceof Informer) return kind;
    const resource = "resource" in kind ? kind.resource : kind;
    let informer = informers.get(cacheKey(resource));
    if (!informer) {
      informer = new Informer(resource, { client, log });
      informers.set(cacheKey(resource), informer);
      watching?.push(informer.run(stopped.signal));
    }
    return informer;
  }

  const cache = (resource: Resource, { indexes = {} }: CacheOptions<KubeObject, string> = {}) => {
    const informer = informerFor(resource);
    informer.addIndexes(indexes);
    return informer;
  };
  const controller = (kind: Resource | Cache, controllerOptions: ControllerOptions<KubeObject> = {}) =>
    buildController(
      {
        informerFor,
        add: (spec) =>
          controllers.push(new Controller(spec, { client, log, recorder, signal: stopped.signal })),
      },
      kind,
      controllerOptions,
    );

  return {
    client,
    log,
    // The machinery is the same for every kind; only these signatures know the types.
    cache: cache as unknown as Operator["cache"],
    controller: controller as unknown as Operator["controller"],

    async run({ signal }) {
      if (watching) throw new Error(`operator ${name} has already been run`);
      watching = [...informers.values()].map((informer) => informer.run(stopped.signal));
      if (!signal.aborted) await once(signal, "abort");

      const drained = Promise.all(controllers.map((each) => each.stop()));
      const late = await Promise.race([drained, sleep(stopTimeoutMs, "late", { signal: stopped.signal })]);
      if (late === "late") log.warn({ stopTimeoutMs }, "aborting reconciles that did not finish in time");
      stopped.abort(new Error(`operator ${name} has stopped`));
      await Promise.all(watching);
    },

    async settled({ signal } = {}) {
      const busy = () => controllers.some((each) => each.hasWork(settleHorizonMs));
      const runs = () => controllers.reduce((sum, each) => sum + each.started, 0);
      for (;;) {
        stopped.signal.throwIfAborted();
        if (!busy()) {
          const before = runs();
          const current = await Promise.all(
            [...informers.values()].map((each) => each.isCurrent({ signal })),
          );
          if (current.every(Boolean) && runs() === before && !busy()) return;
        }
        await sleep(25, undefined, { signal });
      }
    },
  };
}
