import {
  type ApplyOptions,
  type Client,
  isApiError,
  type KubeObject,
  type Ref,
  type RequestOptions,
  type Resource,
  type WriteOptions,
  type Writer,
} from "@kubeloom/api";
import { Collections } from "./collections.ts";
import { Discovery } from "./discovery.ts";
import { modify } from "./modify.ts";
import { type ObjectCall, objectRequest } from "./object-request.ts";
import { objectTarget, type Query } from "./paths.ts";
import type { Requester } from "./requester.ts";

interface Settings {
  readonly fieldManager: string;
  readonly maxObjectBytes: number;
  readonly onConflict: (message: string) => void;
}

function unlessNotFound(error: unknown): undefined {
  if (isApiError(error, "NotFound")) return undefined;
  throw error;
}

/** Implements `Client`. Replies are cast to the descriptor's type: the server has validated them. */
export function createClient(requester: Requester, settings: Settings): Client {
  const discovery = new Discovery(requester);
  const collections = new Collections(requester, discovery, settings.maxObjectBytes);

  function call<T>(resource: Resource, spec: ObjectCall, options: RequestOptions): Promise<T> {
    const send = (version: Resource) =>
      requester.json(objectRequest(resource, version, spec), options) as Promise<T>;
    // An object that names one of the versions is sent in that one.
    const named = resource.versions?.find(({ apiVersion }) => apiVersion === spec.object?.apiVersion);
    return named ? send(named) : discovery.withVersion(resource, options, send);
  }

  const writeQuery = ({
    dryRun,
    fieldManager = settings.fieldManager,
    fieldValidation,
  }: WriteOptions): Query => ({
    fieldManager,
    fieldValidation,
    dryRun: dryRun ? "All" : undefined,
  });

  function writer(subresource?: "status"): Writer {
    const targetOf = (resource: Resource, ref: Ref) => objectTarget(resource, ref, subresource);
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
        return modify({ read, change, write, report: settings.onConflict }, options);
      },
      async patch(resource, ref, { type, body }, options = {}) {
        const spec = {
          target: targetOf(resource, ref),
          query: writeQuery(options),
          patchType: type,
        };
        return call(resource, { verb: "patch", ...spec, body: body as object }, options);
      },
      async apply(resource, applied, options: ApplyOptions = {}) {
        const object = applied as unknown as KubeObject;
        const target = targetOf(resource, object.metadata);
        const query = { ...writeQuery(options), force: options.force || undefined };
        return call(resource, { verb: "patch", target, object, query, patchType: "apply" }, options);
      },
    };
  }

  return {
    ...writer(),
    status: writer("status"),
    list: ((resource, options = {}) => collections.list(resource, options)) as Client["list"],
    pages: ((resource, options = {}) => collections.pages(resource, options)) as Client["pages"],
    watch: ((resource, options = {}) => collections.watch(resource, options)) as Client["watch"],
    watchBatches: ((resource, options = {}) =>
      collections.watchBatches(resource, options)) as Client["watchBatches"],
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
