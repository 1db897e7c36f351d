import type { InputOf } from "@kubeloom/api";
import type { ManagedClusterSetBinding, Placement, PlacementRule } from "@kubeloom/api/ocm";
import type { NameOptions } from "../engine/filters.ts";
import { disableAnnotation } from "../ocm/keys.ts";
import { handlesRule, ruleFilters, wantedConditions } from "./decide.ts";
import { identityOf } from "./identity.ts";

export interface ConvertOptions extends NameOptions {
  /** The set to select from. Default: `global`, which OCM makes and which has every cluster. */
  readonly clusterSet?: string;
  /** The Placement's name. Default: the rule's. */
  readonly name?: string;
}

export interface Conversion {
  readonly placement: InputOf<typeof Placement>;
  readonly binding: InputOf<typeof ManagedClusterSetBinding>;
  /** What the Placement would do otherwise than the rule, one sentence each. */
  readonly differences: readonly string[];
}

const hintPrioritizers = new Map([
  ["cpu", "ResourceAllocatableCPU"],
  ["memory", "ResourceAllocatableMemory"],
]);

/** A JSON string is a CEL string too. */
const literal = (text: string) => JSON.stringify(text);

/** As for the rule, a condition that was never reported is `Unknown`. */
function conditionExpression([type, status]: [string, string]): string {
  const reported = (test: string) =>
    `has(managedCluster.status.conditions) && managedCluster.status.conditions.exists(c, c.type == ${literal(type)} && ${test})`;
  if (!status) return `!(${reported("true")})`;
  return status === "Unknown"
    ? `!(${reported('c.status in ["True", "False"]')})`
    : reported(`c.status == ${literal(status)}`);
}

function predicatesOf(rule: PlacementRule, { nameLabel }: NameOptions) {
  const { clusters = [], clusterSelector } = rule.spec;
  const celExpressions = Object.entries(wantedConditions(rule)).map(conditionExpression);
  if (clusters.length > 0) {
    const subject = nameLabel ? `labels[${literal(nameLabel)}]` : "name";
    celExpressions.unshift(
      `managedCluster.metadata.${subject} in [${clusters.map(({ name }) => literal(name)).join(", ")}]`,
    );
  }
  const requiredClusterSelector = {
    ...(clusters.length === 0 && clusterSelector && { labelSelector: clusterSelector }),
    ...(celExpressions.length > 0 && { celSelector: { celExpressions } }),
  };
  return Object.keys(requiredClusterSelector).length > 0 ? { predicates: [{ requiredClusterSelector }] } : {};
}

function differencesOf(rule: PlacementRule, name: string, clusterSet: string): string[] {
  const { metadata, spec, status } = rule;
  const differences: [applies: unknown, text: string][] = [
    [
      true,
      `Only OCM's ManagedClusters in the set ${clusterSet} can be selected, and binding it needs the permission managedclustersets/bind.`,
    ],
    [
      true,
      "The result is in PlacementDecisions, not in status.decisions: whatever refers to the rule must refer to the Placement.",
    ],
    [
      name === metadata.name,
      "Its PlacementDecisions have the names of the rule's, so it can write them only once the rule is deleted.",
    ],
    [identityOf(rule), "The rule's user is not checked: the binding alone limits the clusters."],
    [
      spec.clusterReplicas && status?.decisions?.length,
      "The rule's present picks are not carried over, so other clusters may be selected at first.",
    ],
    [
      hintPrioritizers.has(spec.resourceHint?.type ?? ""),
      "Allocatable amounts become scores from -100 to 100, so close amounts tie and go by name, and a cluster that reports none ranks in the middle.",
    ],
    [spec.policies?.length, "spec.policies, which has no effect, is dropped."],
    [
      !handlesRule(rule),
      `A Placement has no schedulerName, so it is annotated with ${disableAnnotation} and left to the other scheduler.`,
    ],
  ];
  return differences.filter(([applies]) => applies).map(([, text]) => text);
}

/**
 * A Placement that selects what the rule does, and the binding that it needs. A rule ignores taints, so the
 * Placement tolerates them all; names and conditions become CEL.
 * @throws ValidationError if the rule is misconfigured.
 */
export function convertPlacementRule(rule: PlacementRule, options: ConvertOptions = {}): Conversion {
  ruleFilters(rule, options);
  const { namespace, labels } = rule.metadata;
  const { clusterSet = "global", name = rule.metadata.name } = options;
  const { clusterReplicas, resourceHint } = rule.spec;
  const hinted = hintPrioritizers.get(resourceHint?.type ?? "");
  const weight = hinted && resourceHint?.order === "asc" ? -1 : 1;
  const configuration = { scoreCoordinate: { type: "BuiltIn", builtIn: hinted ?? "Steady" }, weight };

  return {
    placement: {
      apiVersion: "cluster.open-cluster-management.io/v1beta1",
      kind: "Placement",
      metadata: {
        namespace,
        name,
        ...(labels && { labels }),
        ...(!handlesRule(rule) && { annotations: { [disableAnnotation]: "true" } }),
      },
      spec: {
        clusterSets: [clusterSet],
        ...(clusterReplicas !== undefined && { numberOfClusters: clusterReplicas }),
        ...(clusterReplicas !== 0 && predicatesOf(rule, options)),
        tolerations: [{ operator: "Exists" }],
        prioritizerPolicy: { mode: "Exact", configurations: [configuration] },
        ...(hinted && { sortBy: "Score" }),
      },
    },
    binding: {
      apiVersion: "cluster.open-cluster-management.io/v1beta2",
      kind: "ManagedClusterSetBinding",
      metadata: { namespace, name: clusterSet },
      spec: { clusterSet },
    },
    differences: differencesOf(rule, name, clusterSet),
  };
}
