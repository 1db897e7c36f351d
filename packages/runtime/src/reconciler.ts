import { type Client, isApiError, type KubeObject, type Logger } from "@kubeloom/api";
import type { ConditionReport } from "./conditions.ts";
import type { Events } from "./events.ts";
import type { Informer } from "./informer.ts";

export interface ReconcileContext {
  /** The cluster of the object being reconciled. Once `signal` is aborted, calls are cancelled and refused. */
  readonly client: Client;
  /** Puts the same guard on another cluster's client. */
  readonly fence: (client: Client) => Client;
  /** Aborted, with a `RunAbortedError`, when the Lease is lost or a stop can wait for this run no longer. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** Records Events about the object being reconciled. */
  readonly events: Events;
  /** Sets one of the object's `status.conditions`, with its generation. It writes only if that changes something. */
  readonly setCondition: (condition: ConditionReport) => Promise<void>;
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
  primary: Informer,
  { name, cleanUp }: Finalizer<KubeObject>,
  reconcile: Reconciler<KubeObject>,
): Reconciler<KubeObject> {
  return async (object, context) => {
    const { client } = context;
    const { finalizers = [], deletionTimestamp, resourceVersion } = object.metadata;
    // A merge patch replaces the whole list, so the version guards other controllers' finalizers.
    const store = (list: string[]) => {
      const body = { metadata: { finalizers: list, resourceVersion } };
      return client
        .patch(primary.feed.resource, object.metadata, { type: "merge", body })
        .catch((error: unknown) => {
          if (isApiError(error, "NotFound")) return undefined;
          throw error;
        });
    };

    const held = finalizers.includes(name);
    if (!deletionTimestamp) {
      if (held) return reconcile(object, context);
      const guarded = await store([...finalizers, name]);
      return guarded && reconcile(primary.prepare(guarded), context);
    }
    if (!held) return;
    const unfinished = await cleanUp(object, context);
    if (unfinished?.requeueAfterMs !== undefined) return unfinished;
    await store(finalizers.filter((other) => other !== name));
  };
}
