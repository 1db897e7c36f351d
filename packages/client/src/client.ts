import {
  type ApplyOptions,
  type Client,
  isApiError,
  type KubeObject,
  type Manifest,
  type Patch,
  type Ref,
  type RequestOptions,
  type Resource,
  ValidationError,
  type WriteOptions,
  type Writer,
} from "@kubeloom/api";
import { accept, Collections } from "./collections.ts";
import { Discovery } from "./discovery.ts";
import { modify } from "./modify.ts";
import { describeAction, objectTarget, type Query, resourcePath, type Target } from "./paths.ts";
import type { Requester } from "./requester.ts";

interface Call {
  readonly verb: keyof typeof methods;
  readonly target: Target;
  readonly query?: Query;
  readonly contentType?: string;
  /** Sent as it is. */
  readonly body?: object;
  /** Sent with `apiVersion` and `kind` filled in. */
  readonly object?: Manifest;
}

const methods = { get: "GET", create: "POST", update: "PUT", patch: "PATCH", delete: "DELETE" };

const patchTypes: Record<Patch["type"], string> = {
  merge: "application/merge-patch+json",
  json: "application/json-patch+json",
  strategic: "application/strategic-merge-patch+json",
};

function withKind(object: Manifest, { apiVersion, kind }: Resource): object {
  if ((object.kind ?? kind) === kind && (object.apiVersion ?? apiVersion) === apiVersion) {
    return { ...object, apiVersion, kind };
  }
  const message = `must be ${apiVersion} ${kind}, not ${object.apiVersion} ${object.kind}`;
  throw new ValidationError(`${kind} ${object.metadata.name}`, [{ field: "kind", message }]);
}

function unlessNotFound(error: unknown): undefined {
  if (isApiError(error, "NotFound")) return undefined;
  throw error;
}

/** Implements `Client`. Replies are cast to the descriptor's type: the server has validated them. */
export function createClient(requester: Requester, defaultFieldManager: string): Client {
  const discovery = new Discovery(requester);
  const collections = new Collections(requester, discovery);

  function call<T>(resource: Resource, spec: Call, { signal, timeoutMs }: RequestOptions): Promise<T> {
    const { verb, target, query = {}, contentType = "application/json", object } = spec;
    return discovery.withVersion(
      resource,
      { signal, timeoutMs, apiVersion: object?.apiVersion },
      (version) => {
        const body = object ? withKind(object, version) : spec.body;
        const request = {
          action: describeAction(verb, version, target),
          method: methods[verb],
          path: resourcePath(version, target, query),
          headers: { accept: accept(resource), ...(body && { "content-type": contentType }) },
          body: body && JSON.stringify(body),
        };
        return requester.json(request, { signal, timeoutMs }) as Promise<T>;
      },
    );
  }

  const writeQuery = ({
    dryRun,
    fieldManager = defaultFieldManager,
    fieldValidation,
  }: WriteOptions): Query => ({
    fieldManager,
    fieldValidation,
    dryRun: dryRun ? "All" : undefined,
  });

  function writer(subresource?: "status"): Writer {
    const targetOf = (resource: Resource, ref: Ref) =>
      objectTarget(resource, ref, resource.hasStatus ? subresource : undefined);
    return {
      async update(resource, object, options = {}) {
        const target = targetOf(resource, object.metadata);
        return call(resource, { verb: "update", target, object, query: writeQuery(options) }, options);
      },
      async modify(resource, ref, change, options = {}) {
        const read = () =>
          call<never>(resource, { verb: "get", target: objectTarget(resource, ref) }, options);
        const write = (object: KubeObject) =>
          call<never>(
            resource,
            { verb: "update", target: targetOf(resource, ref), object, query: writeQuery(options) },
            options,
          );
        return modify({ read, change, write }, options);
      },
      async patch(resource, ref, { type, body }, options = {}) {
        const spec = {
          target: targetOf(resource, ref),
          query: writeQuery(options),
          contentType: patchTypes[type],
        };
        return call(resource, { verb: "patch", ...spec, body: body as object }, options);
      },
      async apply(resource, applied, options: ApplyOptions = {}) {
        const object = applied as unknown as KubeObject;
        const target = targetOf(resource, object.metadata);
        const query = { ...writeQuery(options), force: options.force || undefined };
        const contentType = "application/apply-patch+yaml";
        return call(resource, { verb: "patch", target, object, query, contentType }, options);
      },
    };
  }

  return {
    ...writer(),
    status: writer("status"),
    list: ((resource, options = {}) => collections.list(resource, options)) as Client["list"],
    pages: ((resource, options = {}) => collections.pages(resource, options)) as Client["pages"],
    watch: ((resource, options = {}) => collections.watch(resource, options)) as Client["watch"],
    discover: (resource, options = {}) => discovery.discover(resource, options),

    async get<T extends KubeObject>(resource: Resource<T>, ref: Ref, options: RequestOptions = {}) {
      return call<T>(resource, { verb: "get", target: objectTarget(resource, ref) }, options).catch(
        unlessNotFound,
      );
    },
    async create(resource, object, options = {}) {
      // An empty namespace is refused for a namespaced kind, where a missing one would mean "all".
      const target = { namespace: object.metadata.namespace ?? "" };
      return call(resource, { verb: "create", target, object, query: writeQuery(options) }, options);
    },
    async createSubresource(resource, ref, { subresource, body }, options = {}) {
      const target = objectTarget(resource, ref, subresource);
      return call(resource, { verb: "create", target, body, query: writeQuery(options) }, options);
    },
    async delete(resource, ref, options = {}) {
      const { dryRun, gracePeriodSeconds, propagationPolicy = "Background", preconditions } = options;
      const body = {
        gracePeriodSeconds,
        propagationPolicy,
        preconditions,
        dryRun: dryRun ? ["All"] : undefined,
      };
      const spec = { verb: "delete", target: objectTarget(resource, ref), body } as const;
      return (await call(resource, spec, options).catch(unlessNotFound)) !== undefined;
    },
  };
}
