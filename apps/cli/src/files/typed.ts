import { groupOf, isRecord, type KubeObject, messageOf, type Resource, validateObject } from "@kubeloom/api";
import type { FileObject } from "./parse.ts";

/** Runs a check of one object, and puts the object's place before any error. */
export function atOrigin<T>({ origin }: Pick<FileObject, "origin">, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw new Error(`${origin}: ${messageOf(error)}`, { cause: error });
  }
}

/** Whether a file's object is of this kind, in whatever version. */
export function isOfKind({ value }: FileObject, resource: Resource): boolean {
  return value.kind === resource.kind && groupOf(value.apiVersion) === resource.group;
}

/** Validates an object as one of `resource`. As in kubectl, the namespace defaults, or is ignored if the kind has none. */
export function asObjectOf<T extends KubeObject>(resource: Resource<T>, file: FileObject): T {
  return atOrigin(file, () => {
    const { value } = file;
    const known = (resource.versions ?? [resource]).map(({ apiVersion }) => apiVersion);
    if (!known.includes(value.apiVersion)) {
      throw new Error(`${value.kind}: apiVersion must be ${known.join(" or ")}, not ${value.apiVersion}`);
    }
    let object: unknown = value;
    if (isRecord(value.metadata)) {
      const { namespace = "", ...metadata } = value.metadata;
      const scoped = resource.scope === "Namespaced" && {
        namespace: namespace === "" ? "default" : namespace,
      };
      object = { ...value, metadata: { ...metadata, ...scoped } };
    }
    validateObject(resource, object);
    return object;
  });
}
