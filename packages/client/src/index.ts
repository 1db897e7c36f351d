export { isKubeconfigError, KubeconfigError } from "./config/errors.ts";
export { type ClientStats, type ClusterClient, connect, type ConnectOptions } from "./connect.ts";
export type { RateLimit } from "./throttle.ts";
