export { type IndexError, isIndexError } from "./errors.ts";
export { defineIndex, type Index, type Indexes, type IndexKeys } from "./index-function.ts";
export { parseProviderID, type ProviderID, providerIDKey, type ProviderIDOptions } from "./provider-id.ts";
export { createStore } from "./store.ts";
export type { LookupOptions, Query, Store, StoreOptions, StoreReader } from "./store-types.ts";
