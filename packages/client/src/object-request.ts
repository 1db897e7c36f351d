import {
  isRecord,
  type Manifest,
  type Patch,
  type Resource,
  resourceName,
  ValidationError,
} from "@kubeloom/api";
import { headersFor } from "./headers.ts";
import { withMicroTimes } from "./micro-time.ts";
import { describeAction, type Query, resourcePath, type Target } from "./paths.ts";
import { hideSecretData } from "./redact.ts";
import type { ApiRequest } from "./requester.ts";
import type { Explain } from "./status.ts";

/** One verb on one object. */
export interface ObjectCall {
  readonly verb: keyof typeof methods;
  readonly target: Target;
  readonly query?: Query;
  readonly patchType?: Patch["type"] | "apply";
  /** Sent as it is. */
  readonly body?: object;
  /** Sent with `apiVersion` and `kind` filled in. */
  readonly object?: Manifest;
}

const methods = { get: "GET", create: "POST", update: "PUT", patch: "PATCH", delete: "DELETE" };

const patchTypes = {
  merge: "application/merge-patch+json",
  json: "application/json-patch+json",
  strategic: "application/strategic-merge-patch+json",
  apply: "application/apply-patch+yaml",
};

function withKind(object: Manifest, { apiVersion, kind }: Resource): object {
  if ((object.kind ?? kind) === kind && (object.apiVersion ?? apiVersion) === apiVersion) {
    return { ...object, apiVersion, kind };
  }
  const message = `must be ${apiVersion} ${kind}, not ${object.apiVersion} ${object.kind}`;
  throw new ValidationError(`${kind} ${object.metadata.name}`, [{ field: "kind", message }]);
}

function contentType(resource: Resource, { verb, patchType }: ObjectCall): string {
  if (verb !== "patch") return "application/json";
  if (patchType && Object.hasOwn(patchTypes, patchType)) return patchTypes[patchType];
  const message = 'must be "merge", "json" or "strategic"';
  throw new ValidationError(`a patch of ${resource.kind}`, [{ field: "type", message }]);
}

/**
 * A write guarded by a version is not: if the first attempt was applied, the second gets a `Conflict`, and the
 * caller would make its change once more.
 */
function isIdempotent({ verb, query, patchType }: ObjectCall, body: object | undefined): boolean {
  if (verb === "get" || query?.dryRun) return true;
  const guarded = isRecord(body) && isRecord(body.metadata) && Boolean(body.metadata.resourceVersion);
  return (patchType === "merge" || patchType === "apply") && !guarded;
}

function explainer(resource: Resource, { patchType }: ObjectCall, body: object): Explain {
  return (message, code) => {
    if (code === 415 && patchType === "strategic") {
      return 'custom resources do not take strategic patches: use a "merge" or "json" patch, or apply';
    }
    return resourceName(resource) === "secrets" ? hideSecretData(message, body) : message;
  };
}

/** The server reads an apply as YAML, which folds, trims or refuses these characters unless they are escaped. */
function escapeForYaml(json: string): string {
  return json.replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The path of the first integer that `JSON.parse` may have rounded. */
function roundedInteger(value: unknown): string[] | undefined {
  if (typeof value === "number")
    return Math.abs(value) <= 2 ** 63 && Math.abs(value) >= 2 ** 53 ? [] : undefined;
  for (const [key, field] of typeof value === "object" && value !== null ? Object.entries(value) : []) {
    const path = roundedInteger(field);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** An update writes back all that was read, so it must not hold less than the server does. */
function assertWhole(resource: Resource, { name, subresource }: Target, object: Manifest | undefined): void {
  const refuse = (field: string, message: string): never => {
    throw new ValidationError(`an update of ${resource.kind} ${name}`, [
      { field, message: `${message}: use patch` },
    ]);
  };
  if (resource.metadataOnly) refuse("", "replacing an object with its metadata would erase the rest");
  const path = roundedInteger(
    subresource === "status" && isRecord(object) ? { status: object.status } : object,
  );
  if (path) refuse(path.join("."), "an integer this large may have been rounded when it was read");
}

/** `version` is `resource` itself, or the one of its versions that is served. */
export function objectRequest(resource: Resource, version: Resource, call: ObjectCall): ApiRequest {
  const { verb, query = {}, object } = call;
  // A version with no status subresource takes its status with the rest of the object.
  const inObject = call.target.subresource === "status" && !version.hasStatus;
  const target = inObject ? { ...call.target, subresource: undefined } : call.target;
  if (verb === "update") assertWhole(resource, target, object);
  const body = object ? withKind(object, version) : call.body;
  const json = body && JSON.stringify(withMicroTimes(version, body));
  const headers = headersFor(resource);
  if (verb !== "get") headers["content-type"] = contentType(version, call);
  return {
    action: describeAction(verb, version, target),
    method: methods[verb],
    path: resourcePath(version, target, query),
    headers,
    body: json && call.patchType === "apply" ? escapeForYaml(json) : json,
    idempotent: isIdempotent(call, body),
    explain: body && explainer(version, call, body),
  };
}
