import type { Client, KubeObject, Logger, Resource } from "@kubeloom/api";
import type { Cache, CacheOptions, Projected, ProjectionOptions } from "./cache.ts";
import type { ControllerBuilder, ControllerOptions } from "./controller-builder.ts";
import type { LeaderElectionOptions, Shard } from "./election-options.ts";

export interface OperatorOptions {
  /** The source of its Events, and the name of its Lease. */
  readonly name: string;
  readonly client: Client;
  /** Default: JSON lines on standard error. */
  readonly logger?: Logger;
  /** Reconcile only while holding a Lease. A standby keeps its caches filled. Default: false. */
  readonly leaderElection?: boolean | LeaderElectionOptions;
  /** Reconcile only a share of the objects. Each shard has a Lease of its own. */
  readonly shard?: Shard;
  /** Where to serve `/healthz`, `/readyz` and `/metrics`: `host:port`, or `:port` for every interface. Default: nowhere. */
  readonly httpAddress?: string;
  /** How long a cache may keep failing before `/readyz` does. Default: 30,000. */
  readonly unreadyAfterMs?: number;
  /** How long a stop waits for reconciles under way before it aborts them. Default: 10,000. */
  readonly stopTimeoutMs?: number;
}

/** Passes unless it throws or rejects. */
export type Check = () => void | Promise<void>;

export interface CacheFactory {
  <T extends KubeObject, Fields extends object, Name extends string = never>(
    resource: Resource<T>,
    options: ProjectionOptions<NoInfer<T>, Fields, Name>,
  ): Cache<Projected<T, Fields>, Name>;
  <T extends KubeObject, Name extends string = never>(
    resource: Resource<T>,
    options?: CacheOptions<NoInfer<T>, Name>,
  ): Cache<T, Name>;
}

export interface Operator {
  /** The client that it was given, with no guard. Reconcilers write through their context's. */
  readonly client: Client;
  readonly log: Logger;
  /** Whether this replica may reconcile now. */
  readonly isLeader: boolean;
  /** Where the probes and metrics are served, while they are. */
  readonly httpUrl: string | undefined;
  /** The cache of a kind. Everyone who asks for the same objects shares one watch, and adds indexes to one store. */
  readonly cache: CacheFactory;
  /** Ends a cache's watch and frees its objects, for all who share it. No controller may be using it. */
  removeCache<T extends KubeObject>(cache: Cache<T>): void;
  /** Begins a controller for a kind. It runs while its caches are synced. */
  controller<T extends KubeObject>(
    kind: Resource<T> | Cache<T>,
    options?: ControllerOptions<NoInfer<T>>,
  ): ControllerBuilder<T>;
  addCheck(probe: "healthz" | "readyz", name: string, check: Check): void;
  /**
   * Runs until the signal is aborted or, without one, until SIGTERM or SIGINT. Then it lets reconciles finish,
   * releases the Lease and resolves. An operator runs once.
   */
  run(options?: { readonly signal?: AbortSignal }): Promise<void>;
  /**
   * For tests: resolves when every cache equals the server and no reconcile is running or due within
   * a second. It lists every kind, and on a cluster that keeps changing it may never resolve.
   */
  settled(options?: { readonly signal?: AbortSignal }): Promise<void>;
}
