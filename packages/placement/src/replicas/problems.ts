import type { FieldProblem } from "@kubeloom/api";
import {
  type ClusterName,
  type DivideOptions,
  identityOf,
  type ReplicaCluster,
  strategies,
} from "./division.ts";

const mostReplicas = 2 ** 31;

/** What is wrong with the arguments of `divideReplicas`. Selectors are checked when they are parsed. */
export function divisionProblems(
  clusters: readonly ReplicaCluster[],
  options: DivideOptions,
): FieldProblem[] {
  const problems: FieldProblem[] = [];
  const report = (field: string, message: string) => void problems.push({ field, message });

  function checkNumber(field: string, value: number, most = Number.MAX_SAFE_INTEGER): void {
    if (Number.isInteger(value) && value >= 0 && value <= most) return;
    const given = typeof value === "string" ? JSON.stringify(value) : value;
    report(field, `must be a whole number from 0 to ${most}, not ${given}`);
  }

  function checkLimits(prefix: string, own: Pick<ReplicaCluster, "minReplicas" | "maxReplicas">): void {
    if (own.minReplicas === undefined && own.maxReplicas === undefined) return;
    if (own.minReplicas !== undefined) checkNumber(`${prefix}minReplicas`, own.minReplicas, mostReplicas);
    if (own.maxReplicas !== undefined) checkNumber(`${prefix}maxReplicas`, own.maxReplicas);
    const { minReplicas = options.minReplicas ?? 0, maxReplicas = options.maxReplicas ?? Infinity } = own;
    if (minReplicas > maxReplicas)
      report(`${prefix}minReplicas`, `${minReplicas} is more than the maximum of ${maxReplicas}`);
  }

  function checkEach<T extends ClusterName>(
    list: string,
    items: readonly T[],
    check: (item: T, field: string) => void,
  ): void {
    const seen = new Set<string>();
    for (const item of items) {
      const field = `${list}[${[item.registry, item.namespace, item.name].filter(Boolean).join("/")}]`;
      const identity = identityOf(item);
      if (!item.name) report(field, "has no name");
      else if (seen.has(identity)) report(field, "is listed twice");
      seen.add(identity);
      check(item, field);
    }
  }

  const { strategy, replicas, weights = [], previous = [] } = options;
  if (!strategies.includes(strategy))
    report("strategy", `must be one of ${strategies.join(", ")}, not ${JSON.stringify(strategy)}`);
  checkNumber("replicas", replicas, mostReplicas);
  checkLimits("", options);
  weights.forEach(({ weight }, index) => checkNumber(`weights[${index}].weight`, weight));
  checkEach("previous", previous, (held, field) =>
    checkNumber(`${field}.replicas`, held.replicas, mostReplicas),
  );
  checkEach("clusters", clusters, (cluster, field) => {
    checkLimits(`${field}.`, cluster);
    if (cluster.weight !== undefined) checkNumber(`${field}.weight`, cluster.weight);
    if (cluster.free !== undefined) checkNumber(`${field}.free`, cluster.free);
    else if (strategy === "DynamicWeight" || strategy === "Aggregated")
      report(`${field}.free`, `${strategy} needs to know how many more replicas fit`);
  });
  return problems;
}
