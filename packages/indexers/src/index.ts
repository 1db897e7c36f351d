export { defineIndex, type Index, type Indexes, type IndexKeys } from "./index-function.ts";
export { parseProviderID, type ProviderID, providerIDKey, type ProviderIDOptions } from "./provider-id.ts";
export {
  createStore,
  type LookupOptions,
  type Query,
  type Store,
  type StoreOptions,
  type StoreReader,
} from "./store.ts";
