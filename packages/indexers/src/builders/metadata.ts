import { groupOf, type KubeObject, labelValue, type OwnerReference, type Resource } from "@kubeloom/api";
import { built, type Index } from "../index-function.ts";

/** Indexes any kind by a label's value. Selectors need no such index; this one gives `keys` and `countBy`. */
export function byLabel(key: string): Index<KubeObject> {
  return built(["label", key], ({ metadata }) => labelValue(metadata.labels, key));
}

/** Indexes any kind by an annotation's value. */
export function byAnnotation(key: string): Index<KubeObject> {
  return built(["annotation", key], ({ metadata }) => labelValue(metadata.annotations, key));
}

export interface OwnerOptions {
  /** Only the owner that is marked as the controller. */
  readonly controller?: boolean;
}

function ownersOf({ metadata }: KubeObject, controller: boolean): readonly OwnerReference[] | undefined {
  return controller
    ? metadata.ownerReferences?.filter((owner) => owner.controller)
    : metadata.ownerReferences;
}

/** Indexes any kind by its owners' uids, which tell an owner from a deleted namesake. */
export function byOwnerUid({ controller = false }: OwnerOptions = {}): Index<KubeObject> {
  return built(["ownerUid", controller], (object) => ownersOf(object, controller)?.map(({ uid }) => uid));
}

/**
 * Indexes any kind by the names of its owners of one kind, in any version.
 * Look a namespaced owner up in its namespace.
 */
export function byOwner(
  { group, kind }: Pick<Resource, "group" | "kind">,
  { controller = false }: OwnerOptions = {},
): Index<KubeObject> {
  return built(["owner", group, kind, controller], (object) =>
    ownersOf(object, controller)
      ?.filter((owner) => owner.kind === kind && groupOf(owner.apiVersion) === group)
      .map(({ name }) => name),
  );
}
