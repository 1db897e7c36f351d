import {
  ApiError,
  isApiError,
  type RequestOptions,
  type Resource,
  resourceName,
  type ServedKind,
} from "@kubeloom/api";
import { headersFor } from "./headers.ts";
import { apiPath } from "./paths.ts";
import type { Requester } from "./requester.ts";

interface ResourceList {
  readonly resources?: readonly { name: string; kind: string; verbs: string[] }[];
}

/** Finds out what the server serves, and remembers which version each `firstServed` resource stands for. */
export class Discovery {
  readonly #requester: Requester;
  readonly #chosen = new WeakMap<readonly Resource[], Resource>();

  constructor(requester: Requester) {
    this.#requester = requester;
  }

  async discover(resource: Resource, options: RequestOptions): Promise<ServedKind | undefined> {
    for (const version of resource.versions ?? [resource]) {
      const served = await this.#ask(version, options);
      if (!served) continue;
      if (resource.versions) this.#chosen.set(resource.versions, version);
      return served;
    }
    return undefined;
  }

  /** Calls `use` with the version to talk to: the first that is served. */
  async withVersion<T>(
    resource: Resource,
    options: RequestOptions,
    use: (version: Resource) => Promise<T>,
  ): Promise<T> {
    const { versions } = resource;
    if (!versions) return use(resource);
    const remembered = this.#chosen.get(versions);
    if (remembered) {
      try {
        return await use(remembered);
      } catch (error) {
        if (!isApiError(error, "NotServed")) throw error;
      }
    }
    return use(await this.choose(resource, options));
  }

  /** Asks afresh which version a resource stands for. */
  async choose(resource: Resource, options: RequestOptions): Promise<Resource> {
    const { versions } = resource;
    if (!versions) return resource;
    const served = await this.discover(resource, options);
    const version = versions.find(({ apiVersion }) => apiVersion === served?.apiVersion);
    if (version) return version;
    const names = versions.map((candidate) => candidate.version).join(" or ");
    const message = `the server does not serve ${resourceName(resource)} in version ${names}`;
    throw new ApiError(message, { reason: "NotServed", code: 404 });
  }

  async #ask(resource: Resource, options: RequestOptions): Promise<ServedKind | undefined> {
    const { apiVersion, kind, plural } = resource;
    const request = {
      action: `discover ${apiVersion}`,
      method: "GET",
      path: apiPath(resource),
      headers: headersFor({}),
      idempotent: true,
    };
    try {
      const { resources = [] } = (await this.#requester.json(request, options)) as ResourceList;
      const entry = resources.find((candidate) => candidate.name === plural && candidate.kind === kind);
      const subresources = resources
        .filter(({ name }) => name.startsWith(`${plural}/`))
        .map(({ name }) => name.slice(plural.length + 1));
      return entry && { apiVersion, verbs: entry.verbs, subresources };
    } catch (error) {
      if (isApiError(error) && error.code === 404) return undefined;
      throw error;
    }
  }
}
