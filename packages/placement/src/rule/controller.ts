import { isValidationError, jsonEquals, labelValue } from "@kubeloom/api";
import { PlacementRule } from "@kubeloom/api/ocm";
import type { Operator, Reconciler } from "@kubeloom/runtime";
import type { NameOptions } from "../engine/filters.ts";
import { Fleet } from "../registries/fleet.ts";
import { defaultRegistries, type Registry } from "../registries/registry.ts";
import { decidePlacementRule, entryFor, entryKey, handlesRule } from "./decide.ts";

export interface PlacementRuleOptions extends NameOptions {
  /** Those of them that are served are used. Default: Clusternet's and OCM's. */
  readonly registries?: readonly Registry[];
  /** Default: 4. */
  readonly concurrency?: number;
}

const userAnnotation = "open-cluster-management.io/user-identity";

/** Adds the controller that writes each PlacementRule's `status.decisions`. A failed pass keeps them and records why. */
export function addPlacementRuleController(operator: Operator, options: PlacementRuleOptions = {}): void {
  const { registries = defaultRegistries, concurrency = 4 } = options;
  const rules = operator.cache(PlacementRule);
  const fleet = new Fleet(operator, registries);

  const reconcile: Reconciler<PlacementRule> = async (rule, { client, events, signal }) => {
    if (!handlesRule(rule) || rule.metadata.deletionTimestamp) return;
    const keep = (reason: string, why: string) => events.warning(reason, `Keeping the decisions: ${why}`);
    if (labelValue(rule.metadata.annotations, userAnnotation) !== undefined) {
      return keep("Unsupported", `filtering clusters by ${userAnnotation} is not supported`);
    }
    if (fleet.outage) return keep("RegistryUnavailable", fleet.outage);

    const clusters = fleet.clusters();
    let result;
    try {
      result = decidePlacementRule(rule, clusters, options);
    } catch (error) {
      if (isValidationError(error)) return keep("Misconfigured", error.message);
      throw error;
    }
    const { decisions, warnings } = result;
    for (const warning of warnings) await events.warning("Questionable", warning);
    const earlier = rule.status?.decisions ?? [];
    if (jsonEquals(decisions, earlier)) return;

    const existing = new Set(clusters.map((cluster) => entryKey(entryFor(cluster))));
    if (earlier.some((entry) => !existing.has(entryKey(entry)))) {
      const removal = await fleet.removal(signal);
      if (removal) return keep("RegistryUnavailable", removal);
    }
    // Earlier picks came from this version of the rule, so the write holds only for it.
    const body = { metadata: { resourceVersion: rule.metadata.resourceVersion }, status: { decisions } };
    await client.status.patch(PlacementRule, rule.metadata, { type: "merge", body }, { signal });
    await events.normal("DecisionsUpdated", `Selected ${decisions.length} of ${clusters.length} clusters`);
  };

  const controller = operator.controller(rules, { name: "placementrule", concurrency });
  fleet.watch(controller, () => rules.list());
  controller.reconcile(reconcile);
}
