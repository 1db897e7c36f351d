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
  /** Sets one of the object's `status.conditions`. It writes only if that changes something. */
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
    // A merge patch replaces the whole list, so the version guards other controllers' finalizers.
    const store = ({ metadata }: KubeObject, finalizers: readonly string[] | undefined) => {
      const body = { metadata: { finalizers, resourceVersion: metadata.resourceVersion } };
      return context.client
        .patch(primary.feed.resource, metadata, { type: "merge", body })
        .catch((error: unknown) => {
          if (isApiError(error, "NotFound")) return undefined;
          throw error;
        });
    };

    const { finalizers = [], deletionTimestamp, uid } = object.metadata;
    const held = finalizers.includes(name);
    if (!deletionTimestamp) {
      if (held) return reconcile(object, context);
      const guarded = await store(object, [...finalizers, name]);
      return guarded && reconcile(primary.prepare(guarded), context);
    }
    // This write changes nothing. It fails on a stale object, from which a clean-up could miss something.
    if (!held || !(await store(object, finalizers))) return;
    const unfinished = await cleanUp(object, context);
    if (unfinished?.requeueAfterMs !== undefined) return unfinished;
    // Read again, or an object that changes during every clean-up would keep the finalizer for ever.
    const latest = primary.store.get(object.metadata);
    if (!latest || latest.metadata.uid !== uid) return;
    const others = latest.metadata.finalizers?.filter((other) => other !== name);
    await store(latest, others);
  };
}
