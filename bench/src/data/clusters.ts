import { Random, range } from "./random.ts";

const group = "cluster.open-cluster-management.io";
const namespace = "default";

/** OCM ManagedClusters, half of them with `env=prod`. */
export function managedClusters(count: number, seed: number) {
  const random = new Random(seed);
  return range(count, (i) => {
    const cpu = 8 * (1 + random.below(64));
    const resources = (less: number) => ({
      cpu: `${cpu * 1000 - less}m`,
      memory: `${cpu * 4096 - less}Mi`,
      pods: "2200",
    });
    const region = `region-${random.below(12)}`;
    return {
      apiVersion: `${group}/v1` as const,
      kind: "ManagedCluster" as const,
      metadata: {
        name: `cluster-${random.hex(4)}-${i}`,
        labels: {
          [`${group}/clusterset`]: "fleet",
          env: i % 2 ? "prod" : "dev",
          region,
          team: `team-${random.below(100)}`,
        },
      },
      spec: { hubAcceptsClient: true },
      status: {
        capacity: resources(0),
        allocatable: resources(random.below(4000)),
        clusterClaims: [
          { name: "platform.open-cluster-management.io", value: random.pick(["AWS", "GCP", "Azure"]) },
        ],
        version: { kubernetes: `v1.${31 + random.below(4)}.${random.below(9)}` },
        conditions: [
          {
            type: "ManagedClusterConditionAvailable",
            status: "True",
            reason: "Available",
            message: "",
            lastTransitionTime: random.time(),
          },
        ],
      },
    };
  });
}

export const clusterSet = {
  apiVersion: `${group}/v1beta2`,
  kind: "ManagedClusterSet",
  metadata: { name: "fleet" },
  spec: {},
} as const;

export const binding = {
  apiVersion: `${group}/v1beta2`,
  kind: "ManagedClusterSetBinding",
  metadata: { namespace, name: "fleet" },
  spec: { clusterSet: "fleet" },
} as const;

/** Ten clusters that meet a selector, ranked by Balance, Steady and allocatable CPU. */
export function placement(
  name: string,
  requiredClusterSelector: object = { labelSelector: { matchLabels: { env: "prod" } } },
) {
  const configurations = [
    { scoreCoordinate: { type: "BuiltIn", builtIn: "ResourceAllocatableCPU" }, weight: 1 },
  ];
  return {
    apiVersion: `${group}/v1beta1` as const,
    kind: "Placement" as const,
    metadata: { namespace, name },
    spec: {
      numberOfClusters: 10,
      predicates: [{ requiredClusterSelector }],
      prioritizerPolicy: { mode: "Additive", configurations },
    },
  };
}

/** One placement, its clusters, and the earlier decisions of it and of 100 others. */
export function schedulingInput(count: number, seed: number) {
  const random = new Random(seed + 1);
  const clusters = managedClusters(count, seed);
  const decisions = range(101, (i) => ({
    apiVersion: `${group}/v1beta1` as const,
    kind: "PlacementDecision" as const,
    metadata: { namespace, name: `app-${i}-decision-1`, labels: { [`${group}/placement`]: `app-${i}` } },
    status: {
      decisions: [...new Set(range(10, () => random.pick(clusters).metadata.name))].map((clusterName) => ({
        clusterName,
        reason: "",
      })),
    },
  }));
  return { placement: placement("app-0"), clusters, decisions };
}
