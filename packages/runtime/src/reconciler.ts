import { type Client, isApiError, type KubeObject, type Logger, type Resource } from "@kubeloom/api";
import type { Events } from "./events.ts";

export interface ReconcileContext {
  readonly client: Client;
  /** Aborted when the operator can wait for this run no longer. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** Records Events about the object being reconciled. */
  readonly events: Events;
}

export type ReconcileResult = void | { readonly requeueAfterMs: number };

/** Return to finish, return a delay to come back, throw to be retried with backoff. */
export type Reconciler<T> = (
  object: T,
  context: ReconcileContext,
) => ReconcileResult | Promise<ReconcileResult>;

export interface Finalizer<T> {
  readonly name: string;
  readonly cleanUp: Reconciler<T>;
}

/** Puts the finalizer on before `reconcile` first runs, and takes it off only when `cleanUp` has finished. */
export function withFinalizer(
  resource: Resource,
  { name, cleanUp }: Finalizer<KubeObject>,
  reconcile: Reconciler<KubeObject>,
): Reconciler<KubeObject> {
  return async (object, context) => {
    const { client, signal } = context;
    const { finalizers = [], deletionTimestamp, resourceVersion } = object.metadata;
    // A merge patch replaces the whole list, so the version guards other controllers' finalizers.
    const store = (list: string[]) => {
      const body = { metadata: { finalizers: list, resourceVersion } };
      return client
        .patch(resource, object.metadata, { type: "merge", body }, { signal })
        .catch((error: unknown) => {
          if (isApiError(error, "NotFound")) return undefined;
          throw error;
        });
    };

    const held = finalizers.includes(name);
    if (!deletionTimestamp) {
      const guarded = held ? object : await store([...finalizers, name]);
      return guarded && reconcile(guarded, context);
    }
    if (!held) return;
    const unfinished = await cleanUp(object, context);
    if (unfinished?.requeueAfterMs !== undefined) return unfinished;
    await store(finalizers.filter((other) => other !== name));
  };
}
