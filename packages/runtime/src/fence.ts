import type { Client, RequestOptions, Writer } from "@kubeloom/api";
import { follow } from "./signals.ts";

interface Permit {
  readonly signal: AbortSignal;
  isOver(): boolean;
}

/** The same client, whose calls are cancelled when the permit ends and are refused from then on. */
export function fenced(client: Client, permit: Permit): Client {
  function refuseIfOver(): void {
    if (permit.isOver()) permit.signal.throwIfAborted();
  }

  function admit<O extends RequestOptions>(options: O | undefined) {
    refuseIfOver();
    const own = options?.signal;
    const both = own && own !== permit.signal ? follow(permit.signal, own) : undefined;
    return { bound: { ...options, signal: both?.signal ?? permit.signal }, both };
  }

  async function call<O extends RequestOptions, R>(
    options: O | undefined,
    send: (bound: Partial<O>) => Promise<R>,
  ) {
    const { bound, both } = admit(options);
    try {
      return await send(bound as Partial<O>);
    } finally {
      both?.release();
    }
  }

  async function* stream<O extends RequestOptions, R>(
    options: O | undefined,
    open: (bound: Partial<O>) => AsyncIterable<R>,
  ) {
    const { bound, both } = admit(options);
    try {
      yield* open(bound as Partial<O>);
    } finally {
      both?.release();
    }
  }

  const writer = (inner: Writer): Writer => ({
    modify: (kind, ref, change, options) =>
      call(options, (bound) => {
        // The change may take long, and comes right before the write.
        const checked: typeof change = async (current) => {
          const next = await change(current);
          refuseIfOver();
          return next;
        };
        return inner.modify(kind, ref, checked, bound);
      }),
    update: (kind, object, options) => call(options, (bound) => inner.update(kind, object, bound)),
    patch: (kind, ref, patch, options) => call(options, (bound) => inner.patch(kind, ref, patch, bound)),
    apply: (kind, object, options) => call(options, (bound) => inner.apply(kind, object, bound)),
  });

  return {
    ...writer(client),
    status: writer(client.status),
    get: (kind, ref, options) => call(options, (bound) => client.get(kind, ref, bound)),
    list: (kind, options) => call(options, (bound) => client.list(kind, bound)),
    pages: (kind, options) => stream(options, (bound) => client.pages(kind, bound)),
    watch: (kind, options) => stream(options, (bound) => client.watch(kind, bound)),
    watchBatches: (kind, options) => stream(options, (bound) => client.watchBatches(kind, bound)),
    create: (kind, object, options) => call(options, (bound) => client.create(kind, object, bound)),
    createSubresource: (kind, ref, request, options) =>
      call(options, (bound) => client.createSubresource(kind, ref, request, bound)),
    delete: (kind, ref, options) => call(options, (bound) => client.delete(kind, ref, bound)),
    discover: (kind, options) => call(options, (bound) => client.discover(kind, bound)),
  };
}
