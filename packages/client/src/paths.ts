import { keyOf, type Ref, type Resource, resourceName, ValidationError } from "@kubeloom/api";

export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

/** What a request is about: a collection, or one object if it has a name. */
export interface Target {
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
}

function refuse(resource: Resource, field: string, message: string): never {
  throw new ValidationError(resource.kind, [{ field, message }]);
}

function segment(resource: Resource, field: string, value: unknown): string {
  if (typeof value !== "string" || value === "") refuse(resource, field, "is required");
  if (value === "." || value === ".." || /[/%]/.test(value)) {
    refuse(resource, field, `${JSON.stringify(value)} must not be "." or "..", nor contain "/" or "%"`);
  }
  return `/${encodeURIComponent(value)}`;
}

/** Refuses a reference that would otherwise address a whole collection, or the wrong one. */
export function objectTarget(resource: Resource, { name, namespace }: Ref, subresource?: string): Target {
  if (resource.scope === "Namespaced") segment(resource, "metadata.namespace", namespace);
  segment(resource, "metadata.name", name);
  return { name, namespace, subresource };
}

export function apiPath({ group, version }: Resource): string {
  return group ? `/apis/${group}/${version}` : `/api/${version}`;
}

export function resourcePath(
  resource: Resource,
  { namespace, name, subresource }: Target,
  query: Query,
): string {
  let path = apiPath(resource);
  if (resource.scope === "Namespaced") {
    if (namespace !== undefined) path += `/namespaces${segment(resource, "metadata.namespace", namespace)}`;
  } else if (namespace) {
    refuse(resource, "metadata.namespace", "must not be set, as this kind is cluster-scoped");
  }
  path += `/${resource.plural}`;
  if (name !== undefined) path += segment(resource, "metadata.name", name);
  if (subresource !== undefined) path += segment(resource, "subresource", subresource);

  let separator = "?";
  for (const [key, value] of Object.entries(query)) {
    if (value === undefined || value === "") continue;
    path += `${separator}${key}=${encodeURIComponent(value)}`;
    separator = "&";
  }
  return path;
}

/** Says what a request does in RBAC's words, such as `patch pods/status default/web`. */
export function describeAction(
  verb: string,
  resource: Resource,
  { namespace, name, subresource }: Target,
): string {
  const what = `${verb} ${resourceName(resource)}${subresource ? `/${subresource}` : ""}`;
  if (name) return `${what} ${keyOf({ namespace, name })}`;
  return namespace ? `${what} in namespace ${namespace}` : what;
}
