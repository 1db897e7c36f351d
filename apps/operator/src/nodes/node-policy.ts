import {
  defineResource,
  type FieldProblem,
  labelValue,
  labelValueProblem,
  type ObjectOf,
  parseSelector,
  selectorProblems,
} from "@kubeloom/api";
import { wantedProblems } from "@kubeloom/node-manager";
import { z } from "zod";
import { apiVersion, conditions, readyColumns, sampleOf } from "../status.ts";

const labels = z.record(z.string(), z.string());
const expression = z.strictObject({
  key: z.string(),
  operator: z.string(),
  values: z.array(z.string()).optional(),
});
const taint = z.strictObject({
  key: z.string(),
  value: z.string().optional(),
  effect: z
    .enum(["NoSchedule", "PreferNoSchedule"])
    .describe("Not NoExecute, which would evict pods past their disruption budgets."),
});
const nodeProblems = sampleOf(z.object({ node: z.string(), message: z.string() }));

/** Keeps labels, annotations and taints on the nodes that meet all of its criteria. */
export const NodePolicy = defineResource({
  apiVersion,
  kind: "NodePolicy",
  plural: "nodepolicies",
  scope: "Cluster",
  columns: [
    { name: "Matching", type: "integer", jsonPath: ".status.matchingNodes" },
    { name: "Failed", type: "integer", jsonPath: ".status.failed.count" },
    ...readyColumns,
  ],
  schema: z.strictObject({
    spec: z.strictObject({
      allNodes: z.boolean().optional().describe("Match every node. Excludes the other criteria."),
      os: z.string().optional().describe("Match nodes with this kubernetes.io/os label."),
      nodeSelector: z
        .strictObject({ matchLabels: labels.optional(), matchExpressions: z.array(expression).optional() })
        .optional()
        .describe("Match nodes by label. Labels that a NodePolicy has set are not seen."),
      machinePool: z
        .strictObject({ namespace: z.string().min(1), name: z.string().min(1) })
        .optional()
        .describe("Match the nodes whose provider id this Cluster API MachinePool lists."),
      labels: labels.optional().describe("The labels to keep on the matching nodes."),
      annotations: labels.optional().describe("The annotations to keep on the matching nodes."),
      taints: z.array(taint).optional().describe("The taints to keep on the matching nodes."),
    }),
    status: z
      .object({
        observedGeneration: z.int().optional(),
        matchingNodes: z.int().optional(),
        failed: nodeProblems.optional().describe("Nodes that could not be changed."),
        conflicts: nodeProblems
          .optional()
          .describe("Nodes where someone else holds a key with another value."),
        missingProviderIDs: sampleOf(z.string()).optional().describe("The pool's ids that no node here has."),
        conditions: conditions.optional(),
      })
      .optional(),
  }),
});
export type NodePolicy = ObjectOf<typeof NodePolicy>;

/** These say which pools a node can be in, so a policy that set one could switch itself on and off. */
const poolAnnotations = ["cluster.x-k8s.io/cluster-name", "cluster.x-k8s.io/cluster-namespace"];

function unsafeTaintProblem({ key, effect }: { key: string; effect: string }): string | undefined {
  if (effect === "NoExecute")
    return "NoExecute would evict pods past their disruption budgets: drain the nodes instead";
  // Kubernetes would take most of these off again, and `out-of-service` has it delete pods by force.
  return key.startsWith("node.kubernetes.io/")
    ? "taints under node.kubernetes.io belong to Kubernetes"
    : undefined;
}

/** What is wrong with a policy, beyond what its schema can say. */
export function nodePolicyProblems({ spec }: NodePolicy): FieldProblem[] {
  const { allNodes = false, os, nodeSelector, machinePool } = spec;
  const problems = selectorProblems(nodeSelector, "spec.nodeSelector");
  const note = (field: string, message: string | false | undefined) =>
    message && problems.push({ field, message });
  if (nodeSelector && problems.length === 0) {
    note(
      "spec.nodeSelector",
      parseSelector(nodeSelector).length === 0 && "needs matchLabels or matchExpressions",
    );
  }
  if (os !== undefined) note("spec.os", os === "" ? "must not be empty" : labelValueProblem(os));
  const narrowed = (os ?? nodeSelector ?? machinePool) !== undefined;
  note("spec", !narrowed && !allNodes && "needs os, nodeSelector or machinePool, or else allNodes: true");
  note("spec.allNodes", narrowed && allNodes && "cannot go with os, nodeSelector or machinePool");
  spec.taints?.forEach((each, i) => note(`spec.taints[${i}]`, unsafeTaintProblem(each)));
  for (const key of poolAnnotations) {
    note(
      "spec.annotations",
      labelValue(spec.annotations, key) !== undefined && `${key} belongs to Cluster API`,
    );
  }
  return [...problems, ...wantedProblems(spec, "spec")];
}
