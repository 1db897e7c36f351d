import {
  formatFieldSelector,
  formatSelector,
  isApiError,
  type KubeObject,
  type ListOptions,
  type Page,
  type Resource,
  type SelectOptions,
  type WatchEvent,
  type WatchOptions,
} from "@kubeloom/api";
import type { Discovery } from "./discovery.ts";
import { describeAction, type Query, resourcePath } from "./paths.ts";
import type { ApiRequest, Requester } from "./requester.ts";
import { errorFromStatus, type Status } from "./status.ts";

interface WireList {
  readonly metadata: { resourceVersion: string; continue?: string };
  readonly items: KubeObject[] | null;
}

type WireEvent =
  | { readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; readonly object: KubeObject }
  | { readonly type: "ERROR"; readonly object: Status };

const listAttempts = 3;
/** The server ends each watch after one to two times this, so that clients do not all return at once. */
const watchSeconds = 300;
const watchGraceSeconds = 30;

/** The `Accept` header for whole objects, or for the server's metadata-only form. */
export function accept({ metadataOnly }: Resource, suffix: "" | "List" = ""): string {
  return metadataOnly
    ? `application/json;as=PartialObjectMetadata${suffix};g=meta.k8s.io;v=v1`
    : "application/json";
}

function selectionQuery({ labels, fields }: SelectOptions): Query {
  return {
    labelSelector: labels === undefined ? undefined : formatSelector(labels),
    fieldSelector: fields === undefined ? undefined : formatFieldSelector(fields),
  };
}

/** Lists and watches. */
export class Collections {
  readonly #requester: Requester;
  readonly #discovery: Discovery;

  constructor(requester: Requester, discovery: Discovery) {
    this.#requester = requester;
    this.#discovery = discovery;
  }

  async list(resource: Resource, options: ListOptions): Promise<KubeObject[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        const pages = [];
        for await (const { items } of this.pages(resource, options)) pages.push(items);
        return pages.flat();
      } catch (error) {
        if (attempt === listAttempts || !isApiError(error, "Expired")) throw error;
      }
    }
  }

  async *pages(resource: Resource, options: ListOptions): AsyncGenerator<Page<KubeObject>> {
    const query = { ...selectionQuery(options), limit: options.pageSize ?? 500 };
    const target = { namespace: options.namespace };
    const fetchPage = async (version: Resource, token?: string) => {
      const request: ApiRequest = {
        action: describeAction("list", version, target),
        method: "GET",
        path: resourcePath(version, target, {
          ...query,
          continue: token,
          resourceVersion: token ? undefined : options.resourceVersion,
        }),
        headers: { accept: accept(resource, "List") },
      };
      return { version, list: (await this.#requester.json(request, options)) as WireList };
    };

    let { version, list } = await this.#discovery.withVersion(resource, options, fetchPage);
    for (;;) {
      const { apiVersion, kind } = version;
      // The items of a built-in kind come without these two fields.
      const items = (list.items ?? []).map((item) =>
        item.kind ? item : Object.assign({ kind, apiVersion }, item),
      );
      if (options.managedFields === false)
        for (const item of items) Reflect.deleteProperty(item.metadata, "managedFields");
      yield { items, resourceVersion: list.metadata.resourceVersion };
      if (!list.metadata.continue) return;
      ({ version, list } = await fetchPage(version, list.metadata.continue));
    }
  }

  async *watch(resource: Resource, options: WatchOptions): AsyncGenerator<WatchEvent<KubeObject>> {
    const version = await this.#discovery.choose(resource, options);
    const target = { namespace: options.namespace };
    const action = describeAction("watch", version, target);
    const timeoutSeconds = Math.round(watchSeconds * (1 + Math.random()));
    const path = resourcePath(version, target, {
      ...selectionQuery(options),
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion: options.resourceVersion ?? (await this.#currentVersion(version, options)),
      timeoutSeconds,
    });
    const request = { action, method: "GET", path, headers: { accept: accept(resource) } };
    const lifetimeMs = (timeoutSeconds + watchGraceSeconds) * 1000;

    for await (const batch of this.#requester.jsonLines(request, { ...options, lifetimeMs })) {
      for (const event of batch as WireEvent[]) {
        if (event.type === "ERROR") throw errorFromStatus(action, event.object);
        if (options.managedFields === false) Reflect.deleteProperty(event.object.metadata, "managedFields");
        yield event.type === "BOOKMARK"
          ? { type: "BOOKMARK", resourceVersion: event.object.metadata.resourceVersion ?? "" }
          : (event as WatchEvent<KubeObject>);
      }
    }
  }

  /** A watch with no version replays every object, and on a quiet kind it can time out. */
  async #currentVersion(resource: Resource, options: SelectOptions): Promise<string | undefined> {
    for await (const page of this.pages(resource, { ...options, pageSize: 1 })) return page.resourceVersion;
    return undefined;
  }
}
