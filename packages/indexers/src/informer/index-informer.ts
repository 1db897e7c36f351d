import { isKind, type KubeObject, labelMatcher, type Resource, ValidationError } from "@kubeloom/api";
import { warn } from "../errors.ts";
import { createStore } from "../store.ts";
import type { StoreOptions, StoreReader } from "../store-types.ts";
import { type Informer, labelSelectorOf } from "./informer.ts";
import { toWire } from "./wire.ts";

export interface IndexInformerOptions<T, Name extends string> extends StoreOptions<T, Name> {
  /** Hears of index functions that throw, and of objects of another kind. Default: `process.emitWarning`. */
  readonly onError?: (error: Error) => void;
  /** Once it aborts, the store no longer follows the informer. The informer is not stopped. */
  readonly signal?: AbortSignal;
}

/**
 * A store that follows a client-node informer, and holds its objects as wire JSON. It never changes or freezes them.
 * Call it before you add your own listeners, so that they find the store already up to date.
 */
export function indexInformer<T extends KubeObject, Name extends string = never>(
  informer: Informer,
  resource: Resource<T>,
  { indexes, onError = warn, signal }: IndexInformerOptions<NoInfer<T>, Name> = {},
): StoreReader<T, NoInfer<Name>> {
  signal?.throwIfAborted();
  const store = createStore<T, Name>(resource, { indexes, onError });
  // `makeInformer` gives its selector to the watch alone. What only the list let in would never be updated.
  const isWatched = labelMatcher(labelSelectorOf(informer));

  function set(received: object): void {
    const object = toWire(resource, received);
    const { apiVersion, kind, metadata } = object;
    if (!isKind(resource, object)) {
      const message = `it gave a ${apiVersion} ${kind}, not a ${resource.kind} of ${resource.apiVersion}`;
      onError(new ValidationError("the informer", [{ field: "", message }]));
    } else if (isWatched(metadata.labels)) store.set(object);
    else store.delete(metadata);
  }
  const remove = (received: object) => void store.delete(toWire(resource, received).metadata);
  const listeners = [
    ["add", set],
    ["update", set],
    ["delete", remove],
  ] as const;

  for (const object of informer.list()) set(object);
  for (const [event, listener] of listeners) informer.on(event, listener);
  signal?.addEventListener(
    "abort",
    () => {
      for (const [event, listener] of listeners) informer.off(event, listener);
    },
    { once: true },
  );
  return store;
}
