export { type ClusterClient, connect, type ConnectOptions } from "./connect.ts";
