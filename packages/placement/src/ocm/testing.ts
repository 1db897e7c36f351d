import type { Labels } from "@kubeloom/api";

const group = "cluster.open-cluster-management.io";

/** For tests: the smallest objects of a hub whose set `all` is bound to `default`. */
export const samples = {
  cluster: (name: string, labels: Labels = {}, rest: object = {}) => ({
    apiVersion: `${group}/v1`,
    kind: "ManagedCluster",
    metadata: { name, labels: { [`${group}/clusterset`]: "all", ...labels } },
    spec: { hubAcceptsClient: true },
    ...rest,
  }),
  set: { apiVersion: `${group}/v1beta2`, kind: "ManagedClusterSet", metadata: { name: "all" } },
  binding: {
    apiVersion: `${group}/v1beta2`,
    kind: "ManagedClusterSetBinding",
    metadata: { namespace: "default", name: "all" },
    spec: { clusterSet: "all" },
  },
  placement: (name: string, spec: object) => ({
    apiVersion: `${group}/v1beta1`,
    kind: "Placement",
    metadata: { namespace: "default", name },
    spec,
  }),
  matching: (matchLabels: Labels) => ({
    predicates: [{ requiredClusterSelector: { labelSelector: { matchLabels } } }],
  }),
  cel: (...celExpressions: string[]) => ({
    predicates: [{ requiredClusterSelector: { celSelector: { celExpressions } } }],
  }),
  byAddOn: {
    mode: "Exact",
    configurations: [
      { scoreCoordinate: { type: "AddOn", addOn: { resourceName: "usage", scoreName: "free" } } },
    ],
  },
};
