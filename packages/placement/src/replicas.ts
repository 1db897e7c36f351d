export { divideReplicas } from "./replicas/divide.ts";
export type {
  Assignment,
  ClusterName,
  DivideOptions,
  Division,
  ReplicaCluster,
  Strategy,
  WeightRule,
} from "./replicas/division.ts";
