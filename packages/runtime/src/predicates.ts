import { jsonEquals, type KubeObject } from "@kubeloom/api";

/** Whether an update matters. Additions and deletions always do. */
export type Predicate<T> = (previous: T, current: T) => boolean;

/** Passes an update that changes what `read` returns, compared as JSON. */
export function changed<T>(read: (object: T) => unknown): Predicate<T> {
  return (previous, current) => !jsonEquals(read(previous), read(current));
}

/** Skips updates of status and metadata. It passes every update of a kind that counts no generations. */
export const generationChanged: Predicate<KubeObject> = ({ metadata: before }, { metadata: after }) =>
  after.generation === undefined || after.generation !== before.generation;

export const labelsChanged: Predicate<KubeObject> = changed(({ metadata }) => metadata.labels);

export const annotationsChanged: Predicate<KubeObject> = changed(({ metadata }) => metadata.annotations);

export function anyOf<T>(...predicates: Predicate<NoInfer<T>>[]): Predicate<T> {
  return (previous, current) => predicates.some((passes) => passes(previous, current));
}
