import { controllerOf, groupOf, type KubeObject, type Ref, type Resource } from "@kubeloom/api";
import type { CacheEntry } from "./cache-set.ts";
import type { Cache } from "./cache.ts";
import type { ControllerSpec, Source } from "./controller.ts";
import type { Predicate } from "./predicates.ts";
import { type Finalizer, type Reconciler, withFinalizer } from "./reconciler.ts";

export interface ControllerOptions<T> {
  /** Names the controller in logs and metrics. Default: its kind in lower case. */
  readonly name?: string;
  /** How many objects are reconciled at once. One object never is twice at once. Default: 1. */
  readonly concurrency?: number;
  /** Which updates of its own objects lead to a run. The start of a deletion always does. */
  readonly when?: Predicate<T>;
}

export interface SourceOptions<W> {
  readonly when?: Predicate<W>;
  /**
   * Also run while this kind is not served or is forbidden; the reconciler must then check the cache's
   * `status`. By default the controller pauses. Either way, every object is reconciled when that changes.
   */
  readonly optional?: boolean;
  /** Waits this long after a change, so that a stream of changes costs one run in each such period. */
  readonly delayMs?: number;
}

/** The objects to reconcile because `changed` has. For an update it is called with both versions. */
export type Mapper<W, T extends KubeObject> = (
  changed: W,
) => Iterable<Ref<T> | { readonly metadata: Ref<T> }>;

export interface ControllerBuilder<T extends KubeObject> {
  /** Reconciles an object when one that it is the controller of changes. */
  owns<W extends KubeObject>(kind: Resource<W> | Cache<W>, options?: SourceOptions<NoInfer<W>>): this;
  watches<W extends KubeObject>(
    kind: Resource<W> | Cache<W>,
    map: Mapper<NoInfer<W>, T>,
    options?: SourceOptions<NoInfer<W>>,
  ): this;
  /** Keeps each object until `cleanUp` has succeeded. An object being deleted gets `cleanUp` instead of `reconcile`. */
  finalize(name: string, cleanUp: Reconciler<T>): this;
  /** Completes the controller and adds it to the operator. */
  reconcile(reconciler: Reconciler<T>): void;
}

export interface ControllerHost {
  resolve(kind: Resource | Cache): CacheEntry;
  add(spec: ControllerSpec): void;
}

/** Works on objects of any kind: the typed signatures above are what tie each callback to its kind. */
export function buildController(
  host: ControllerHost,
  kind: Resource | Cache,
  options: ControllerOptions<KubeObject>,
): ControllerBuilder<KubeObject> {
  const primary = host.resolve(kind);
  const { resource } = primary.cache;
  const { name = resource.kind.toLowerCase(), concurrency = 1, when } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new RangeError(
      `the concurrency of controller ${name} must be a whole number from 1, not ${concurrency}`,
    );
  }
  const sources: Source[] = [];
  let finalizer: Finalizer<KubeObject> | undefined;

  const owner: Source["map"] = (child) => {
    const reference = controllerOf(child);
    if (reference?.kind !== resource.kind || groupOf(reference.apiVersion) !== resource.group) return [];
    const namespace = resource.scope === "Namespaced" ? child.metadata.namespace : undefined;
    return [{ name: reference.name, namespace }];
  };

  return {
    owns(child, sourceOptions) {
      return this.watches(child, owner, sourceOptions);
    },
    watches(watched, map, sourceOptions) {
      sources.push({ ...sourceOptions, informer: host.resolve(watched).informer, map } as Source);
      return this;
    },
    finalize(finalizerName, cleanUp) {
      if (finalizer) throw new Error(`controller ${name} already has the finalizer ${finalizer.name}`);
      finalizer = { name: finalizerName, cleanUp };
      return this;
    },
    reconcile(reconciler) {
      const reconcile = finalizer ? withFinalizer(primary.informer, finalizer, reconciler) : reconciler;
      host.add({ name, concurrency, primary, when, sources, reconcile });
    },
  };
}
