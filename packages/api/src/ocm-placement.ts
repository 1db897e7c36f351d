import { conditions, labelSelector, selectorExpressions } from "./common-shapes.ts";
import { defineResource, type ObjectOf } from "./resource.ts";
import { integer, intOrString, list, object, schemaOf, string } from "./shape.ts";

export const ManagedClusterSet = defineResource({
  apiVersion: "cluster.open-cluster-management.io/v1beta2",
  kind: "ManagedClusterSet",
  plural: "managedclustersets",
  scope: "Cluster",
  schema: schemaOf(
    object({
      spec: object({ clusterSelector: object({ selectorType: string, labelSelector }) }),
      status: object({ conditions }),
    }),
  ),
});
export type ManagedClusterSet = ObjectOf<typeof ManagedClusterSet>;

export const ManagedClusterSetBinding = defineResource({
  apiVersion: "cluster.open-cluster-management.io/v1beta2",
  kind: "ManagedClusterSetBinding",
  plural: "managedclustersetbindings",
  scope: "Namespaced",
  schema: schemaOf(object({ spec: object({ clusterSet: string }), status: object({ conditions }) })),
});
export type ManagedClusterSetBinding = ObjectOf<typeof ManagedClusterSetBinding>;

export const AddOnPlacementScore = defineResource({
  apiVersion: "cluster.open-cluster-management.io/v1alpha1",
  kind: "AddOnPlacementScore",
  plural: "addonplacementscores",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      status: object({
        scores: list(object({ name: string, value: integer }, "name", "value")),
        validUntil: string,
        conditions,
      }),
    }),
  ),
});
export type AddOnPlacementScore = ObjectOf<typeof AddOnPlacementScore>;

const clusterSelector = { labelSelector, claimSelector: object({ matchExpressions: selectorExpressions }) };

const predicate = object({
  requiredClusterSelector: object({
    ...clusterSelector,
    celSelector: object({ celExpressions: list(string) }),
  }),
});

const prioritizer = object({
  scoreCoordinate: object({
    type: string,
    builtIn: string,
    addOn: object({ resourceName: string, scoreName: string }, "resourceName", "scoreName"),
  }),
  weight: integer,
});

const spreadConstraint = object(
  { topologyKey: string, topologyKeyType: string, maxSkew: integer, whenUnsatisfiable: string },
  "topologyKey",
  "topologyKeyType",
);

const groupStrategy = object({
  clustersPerDecisionGroup: intOrString,
  decisionGroups: list(
    object(
      { groupName: string, groupClusterSelector: object(clusterSelector) },
      "groupName",
      "groupClusterSelector",
    ),
  ),
});

export const Placement = defineResource({
  apiVersion: "cluster.open-cluster-management.io/v1beta1",
  kind: "Placement",
  plural: "placements",
  scope: "Namespaced",
  schema: schemaOf(
    object(
      {
        spec: object({
          clusterSets: list(string),
          numberOfClusters: integer,
          predicates: list(predicate),
          tolerations: list(
            object({
              key: string,
              operator: string,
              value: string,
              effect: string,
              tolerationSeconds: integer,
            }),
          ),
          prioritizerPolicy: object({ mode: string, configurations: list(prioritizer) }),
          spreadPolicy: object({ spreadConstraints: list(spreadConstraint) }),
          decisionStrategy: object({ groupStrategy }),
          sortBy: string,
          scoreRateLimit: string,
        }),
        status: object({
          numberOfSelectedClusters: integer,
          decisionGroups: list(
            object({
              decisionGroupIndex: integer,
              decisionGroupName: string,
              decisions: list(string),
              clusterCount: integer,
            }),
          ),
          lastScoreUpdateTime: string,
          conditions,
        }),
      },
      "spec",
    ),
  ),
});
export type Placement = ObjectOf<typeof Placement>;

export const PlacementDecision = defineResource({
  apiVersion: "cluster.open-cluster-management.io/v1beta1",
  kind: "PlacementDecision",
  plural: "placementdecisions",
  scope: "Namespaced",
  schema: schemaOf(
    object({
      status: object({
        decisions: list(object({ clusterName: string, reason: string, score: integer }, "clusterName")),
      }),
    }),
  ),
});
export type PlacementDecision = ObjectOf<typeof PlacementDecision>;
