import { labelValue, labelValueProblem } from "@kubeloom/api";
import { PlacementDecision, PlacementRule } from "@kubeloom/api/ocm";
import type { Operator } from "@kubeloom/runtime";
import { chunks, clustersPerObject, decisionName, ownersOf } from "../decisions/layout.ts";
import { nameClash, writeDecisions } from "../decisions/write.ts";
import { placementRuleLabel } from "../ocm/keys.ts";
import { handlesRule, type SchedulerOptions } from "./decide.ts";

const indexes = {
  [placementRuleLabel]: ({ metadata }: PlacementDecision) => labelValue(metadata.labels, placementRuleLabel),
};

/** Copies each rule's decisions to PlacementDecisions. A controller of its own, so that it alone waits for that kind. */
export function addMirror(
  operator: Operator,
  options: SchedulerOptions & { readonly concurrency: number },
): void {
  const cache = operator.cache(PlacementDecision, { indexes });
  operator
    .controller(PlacementRule, { name: "placementrule-mirror", concurrency: options.concurrency })
    .watches(cache, (decision) => ownersOf([decision], placementRuleLabel))
    .reconcile(async (rule, context) => {
      // A rule that was just created again has no decisions yet, which is not the same as none.
      if (!handlesRule(rule, options) || !rule.status) return;
      const { namespace, name } = rule.metadata;
      const refuse = (why: string) =>
        context.events.warning("NotMirrored", `Cannot write PlacementDecisions: ${why}`);
      const nameProblem = labelValueProblem(name);
      if (nameProblem) return refuse(`the rule's name labels them, and ${nameProblem}`);

      const entries = (rule.status.decisions ?? []).map(({ clusterName = "" }) => ({
        clusterName,
        reason: "",
      }));
      const wanted = chunks(entries, clustersPerObject).map((part, i) => ({
        name: decisionName(name, i + 1),
        labels: { [placementRuleLabel]: name },
        entries: part,
      }));
      const update = {
        owner: rule,
        cache,
        wanted,
        stored: cache.by(placementRuleLabel, name, { namespace }),
      };
      const clash = nameClash(update);
      if (clash) return refuse(clash);
      await writeDecisions(update, context);
    });
}
