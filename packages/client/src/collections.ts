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
import type { Call } from "./call.ts";
import type { Discovery } from "./discovery.ts";
import { headersFor } from "./headers.ts";
import { ListParser } from "./json/list-parser.ts";
import type { ParseOptions } from "./json/parse.ts";
import { WatchParser } from "./json/watch-parser.ts";
import { firstPageSize, PageSizes } from "./page-size.ts";
import { describeAction, type Query, resourcePath } from "./paths.ts";
import type { OpenReply, Requester } from "./requester.ts";

const listAttempts = 3;
/** The server ends each watch after one to two times this, so that clients do not all return at once. */
const minWatchSeconds = 300;
const watchGraceSeconds = 30;

function selectionQuery({ labels, fields }: SelectOptions): Query {
  return {
    labelSelector: labels === undefined ? undefined : formatSelector(labels),
    fieldSelector: fields === undefined ? undefined : formatFieldSelector(fields),
  };
}

/** Whether a list failed in a way that only starting again can mend. */
function mustRestart(error: unknown): boolean {
  return (
    isApiError(error) &&
    (error.reason === "Expired" || (error.reason === "Unreachable" && error.code === 200))
  );
}

/** Lists and watches. */
export class Collections {
  readonly #requester: Requester;
  readonly #discovery: Discovery;
  readonly #maxObjectBytes: number;
  readonly #pageSizes = new PageSizes();

  constructor(requester: Requester, discovery: Discovery, maxObjectBytes: number) {
    this.#requester = requester;
    this.#discovery = discovery;
    this.#maxObjectBytes = maxObjectBytes;
  }

  async list(resource: Resource, options: ListOptions): Promise<KubeObject[]> {
    for (let attempt = 1; ; attempt++) {
      const grew = this.#pageSizes.grows(resource);
      try {
        const pages = [];
        for await (const { items } of this.pages(resource, options)) pages.push(items);
        return pages.flat();
      } catch (error) {
        const mendable = mustRestart(error) || (grew && !this.#pageSizes.grows(resource));
        if (attempt === listAttempts || options.retry === false || !mendable) throw error;
      }
    }
  }

  async *pages(resource: Resource, options: ListOptions): AsyncGenerator<Page<KubeObject>> {
    const selection = selectionQuery(options);
    const target = { namespace: options.namespace };
    const open = async (version: Resource, position: Query) => {
      const request = {
        action: describeAction("list", version, target),
        method: "GET",
        path: resourcePath(version, target, { ...selection, ...position }),
        headers: headersFor(resource, "List"),
        idempotent: true,
      };
      return { version, reply: await this.#requester.open(request, options) };
    };
    const { resourceVersion, pageSize } = options;
    // With a limit and no match rule, the server would take any version but "0" to mean exactly that one.
    const resourceVersionMatch = resourceVersion && resourceVersion !== "0" ? "NotOlderThan" : undefined;

    let { version, reply } = await this.#discovery.withVersion(resource, options, (chosen) =>
      open(chosen, { limit: pageSize ?? firstPageSize, resourceVersion, resourceVersionMatch }),
    );
    const parser = new ListParser(this.#parseOptions(options));
    let size = firstPageSize;
    try {
      for (let token; (token = yield* this.#readList(reply, version, parser));) {
        if (pageSize === undefined) size = this.#pageSizes.next(resource, parser.bytesPerItem);
        parser.reset();
        ({ version, reply } = await open(version, { limit: pageSize ?? size, continue: token }));
      }
    } catch (error) {
      this.#pageSizes.failed(resource, size, error);
      throw error;
    }
  }

  async *watch(resource: Resource, options: WatchOptions): AsyncGenerator<WatchEvent<KubeObject>> {
    let call: Call | undefined;
    for await (const events of this.watchBatches(resource, options, (opened) => (call = opened))) {
      for (const event of events) {
        call?.throwIfCancelled();
        yield event;
      }
    }
  }

  async *watchBatches(
    resource: Resource,
    options: WatchOptions,
    onCall?: (call: Call) => void,
  ): AsyncGenerator<WatchEvent<KubeObject>[]> {
    const version = await this.#discovery.choose(resource, options);
    const target = { namespace: options.namespace };
    const action = describeAction("watch", version, target);
    const path = resourcePath(version, target, {
      ...selectionQuery(options),
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion: options.resourceVersion ?? (await this.#currentVersion(version, options)),
    });
    const watchSeconds = Math.round(minWatchSeconds * (1 + Math.random()));
    const request = {
      action,
      method: "GET",
      path,
      headers: headersFor(resource),
      idempotent: true,
      watchSeconds,
    };
    const parser = new WatchParser(action, this.#parseOptions(options));

    const { body, call, failure, close } = await this.#requester.open(request, { ...options, retry: false });
    try {
      call.expireIn((watchSeconds + watchGraceSeconds) * 1000);
      onCall?.(call);
      options.onOpen?.();
      for (let chunks; (chunks = await body.read()).length > 0;) {
        call.throwIfCancelled();
        const events = parser.push(chunks);
        if (events.length > 0) yield events;
        parser.throwIfFailed();
      }
      parser.end();
    } catch (error) {
      throw failure(error);
    } finally {
      close();
    }
  }

  /** Yields one reply's items, and returns the token for the next reply, if there is one. */
  async *#readList(
    { body, call, failure, close }: OpenReply,
    { apiVersion, kind }: Resource,
    parser: ListParser,
  ): AsyncGenerator<Page<KubeObject>, string | undefined> {
    const page = (items: KubeObject[]) => ({
      // The items of a built-in kind come without these two fields.
      items: items.map((item) => (item.kind ? item : Object.assign({ kind, apiVersion }, item))),
      resourceVersion: parser.metadata?.resourceVersion ?? "",
    });
    let items: KubeObject[] = [];
    try {
      while (!body.exhausted) {
        const chunks = await body.read();
        call.throwIfCancelled();
        items = items.concat(parser.push(chunks));
        if (items.length === 0 || parser.pastItems) continue;
        // The time that the caller takes over a batch is not the server's.
        const resume = call.pause();
        yield page(items.splice(0));
        resume();
      }
      items = items.concat(parser.end());
    } catch (error) {
      throw failure(error);
    } finally {
      close();
    }
    yield page(items);
    return parser.metadata?.continue;
  }

  #parseOptions({ managedFields = true }: SelectOptions): ParseOptions {
    return { managedFields, maxObjectBytes: this.#maxObjectBytes };
  }

  /** A watch with no version replays every object, and on a quiet kind it can time out. */
  async #currentVersion(resource: Resource, options: SelectOptions): Promise<string | undefined> {
    for await (const { resourceVersion } of this.pages(resource, { ...options, pageSize: 1 })) {
      if (resourceVersion) return resourceVersion;
    }
    return undefined;
  }
}
