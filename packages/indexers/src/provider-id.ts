import { type KubeObject, type Resource, ValidationError } from "@kubeloom/api";
import { defineIndex, type Index } from "./index-function.ts";

export interface ProviderID {
  /** The text before the first `:`. */
  readonly cloudProvider: string;
  /** The text after the last `/`. It is not unique: Azure numbers the VMs of each scale set from 0. */
  readonly id: string;
}

export interface ProviderIDOptions {
  /** `exact` (the default) takes any id that is not empty; `validated` only those that {@link parseProviderID} takes. */
  readonly mode?: "exact" | "validated";
  /** Applied to stored and looked-up ids alike, for example to fold the case of Azure resource groups. */
  readonly normalize?: (providerID: string) => string;
}

// In Go, "." excludes only "\n".
const pattern = /^[^:]+:\/\/[^\n]*[^/]$/;

/**
 * Splits an id of the form `<cloudProvider>://<anything>/<id>`. Kubernetes also allows other forms.
 * @throws ValidationError if it is empty or of another form.
 */
export function parseProviderID(providerID: string): ProviderID {
  if (!pattern.test(providerID)) {
    const message = providerID ? "must have the form <cloudProvider>://<optional segments>/<id>" : "is empty";
    throw new ValidationError(`provider id ${JSON.stringify(providerID)}`, [{ field: "", message }]);
  }
  return {
    cloudProvider: providerID.slice(0, providerID.indexOf(":")),
    id: providerID.slice(providerID.lastIndexOf("/") + 1),
  };
}

/** The index key of a provider id, if it has one. Ids name the same machine when their keys are equal. */
export function providerIDKey(
  providerID: string | undefined,
  { mode = "exact", normalize }: ProviderIDOptions = {},
): string | undefined {
  if (!providerID || (mode === "validated" && !pattern.test(providerID))) return undefined;
  return normalize ? normalize(providerID) : providerID;
}

export function providerIDIndex<T extends KubeObject>(
  resource: Resource<T>,
  idsOf: (object: T) => readonly (string | undefined)[] | undefined,
  options: ProviderIDOptions,
): Index<T> {
  const toKey = (id: string | undefined) => providerIDKey(id, options);
  // A normalising function cannot be compared, so an index that has one is the same only as itself.
  const definition = options.normalize ? undefined : `providerID ${options.mode ?? "exact"}`;
  return defineIndex(
    resource,
    Object.assign((object: T) => idsOf(object)?.map(toKey), { toKey, definition }),
  );
}
