import type { KubeObject, Resource } from "@kubeloom/api";
import type { Cache, CacheOptions } from "./cache.ts";
import { buildController, type ControllerHost, type ControllerOptions } from "./controller-builder.ts";
import { type HttpServer, parseAddress, startHttpServer } from "./http-server.ts";
import { stderrLogger } from "./logger.ts";
import type { Operator, OperatorOptions } from "./operator-api.ts";
import { Probes } from "./probes.ts";
import { settle } from "./settle.ts";
import { stopRequested, timerDelay } from "./signals.ts";
import { Workings } from "./workings.ts";

/** An idle operator. Add caches and controllers, before `run` or during it. */
export function createOperator(options: OperatorOptions): Operator {
  const { name, client, logger: log = stderrLogger(), httpAddress, unreadyAfterMs = 30_000 } = options;
  const address = httpAddress === undefined ? undefined : parseAddress(httpAddress);
  const workings = new Workings(options, log);
  const { caches, controllers } = workings;
  const probes = new Probes(workings, unreadyAfterMs);
  const host: ControllerHost = { resolve: (kind) => caches.resolve(kind), add: (spec) => workings.add(spec) };
  let server: HttpServer | undefined;
  let hasRun = false;

  function cache(resource: Resource, cacheOptions: CacheOptions<KubeObject, string> = {}) {
    const entry = caches.open(resource, cacheOptions);
    entry.informer.store.addIndexes(cacheOptions.indexes ?? {});
    return entry.cache;
  }

  function removeCache(unwanted: Cache) {
    const { informer } = caches.resolve(unwanted);
    const user = controllers.find(({ sources }) => sources.some((source) => source.informer === informer));
    if (user) throw new Error(`cannot remove the cache of ${informer.name}: controller ${user.name} uses it`);
    caches.remove(informer);
  }

  const controller = (kind: Resource | Cache, controllerOptions: ControllerOptions<KubeObject> = {}) =>
    buildController(host, kind, controllerOptions);

  return {
    client,
    log,
    get isLeader() {
      return workings.isLeader;
    },
    get httpUrl() {
      return server?.url;
    },
    // The machinery is the same for every kind; only these signatures know the types.
    cache: cache as unknown as Operator["cache"],
    removeCache: removeCache as Operator["removeCache"],
    controller: controller as unknown as Operator["controller"],
    addCheck: (probe, checkName, check) => probes.add(probe, checkName, check),
    settled: ({ signal } = {}) => settle(workings, signal),

    async run({ signal } = {}) {
      if (hasRun) throw new Error(`operator ${name} has already been run`);
      hasRun = true;
      if (address) {
        // Loaded here, so that an operator without metrics does not pay for prom-client.
        const { createMetrics } = await import("./metrics.ts");
        server = await startHttpServer(address, probes, createMetrics(workings));
        log.info({ url: server.url }, "serving probes and metrics");
      }
      const stop = stopRequested(signal);
      if (!signal?.aborted) workings.start();
      // Waiting for a signal does not keep Node running, and there may be no cache yet that does.
      const keepAlive = setInterval(() => {}, timerDelay(Infinity));
      await stop;
      clearInterval(keepAlive);
      await workings.stop();
      await server?.close();
      server = undefined;
    },
  };
}
