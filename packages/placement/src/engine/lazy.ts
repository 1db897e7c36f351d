/** Calls `make` on first use, and gives that result ever after. */
export function lazy<T extends object>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}

/** Remembers `make`'s result for each object, for as long as that object lives. */
export function perObject<K extends object, T extends NonNullable<unknown>>(
  make: (key: K) => T,
): (key: K) => T {
  const values = new WeakMap<K, T>();
  return (key) => {
    let value = values.get(key);
    if (value === undefined) values.set(key, (value = make(key)));
    return value;
  };
}

const fields = new Map<string, { readonly slot: symbol; readonly descriptor: PropertyDescriptor }>();

function lazyField(name: string) {
  let field = fields.get(name);
  if (!field) {
    const slot = Symbol(name);
    function get(this: Record<symbol, (() => unknown) | undefined>) {
      return this[slot]?.();
    }
    fields.set(name, (field = { slot, descriptor: { get, enumerable: true } }));
  }
  return field;
}

/**
 * Adds fields that are made when first read. All objects share their getters: V8 puts a new getter in
 * the old generation, from where it would keep a whole pass's garbage alive.
 */
export function withLazyFields<T extends object, Fields extends Record<string, object>>(
  target: T,
  makers: { readonly [K in keyof Fields]: () => Fields[K] },
): T & Readonly<Fields> {
  for (const name in makers) {
    const { slot, descriptor } = lazyField(name);
    Object.defineProperty(target, slot, { value: lazy(makers[name]) });
    Object.defineProperty(target, name, descriptor);
  }
  // It has just been given those fields.
  return target as T & Fields;
}
