import { isApiError, isValidationError, jsonEquals, type KubeObject, metadataOnly } from "@kubeloom/api";
import { ClusterRole, ClusterRoleBinding, Role, RoleBinding } from "@kubeloom/api/core";
import { PlacementRule } from "@kubeloom/api/ocm";
import type { Operator, ReconcileContext, Reconciler } from "@kubeloom/runtime";
import type { Cluster } from "../engine/cluster.ts";
import { withRejections } from "../engine/decision.ts";
import { type NameOptions, rejectionOf } from "../engine/filters.ts";
import { perObject } from "../engine/lazy.ts";
import type { TieBreakOptions } from "../engine/tie-break.ts";
import { Fleet } from "../registries/fleet.ts";
import { defaultRegistries, type Registry } from "../registries/registry.ts";
import { keepDecisions } from "../watch/input.ts";
import { reviewAccess } from "./access.ts";
import {
  decidePlacementRule,
  entryFor,
  entryKey,
  handlesRule,
  hintAmount,
  ruleFilters,
  type SchedulerOptions,
} from "./decide.ts";
import { identityOf } from "./identity.ts";
import { addMirror } from "./mirror.ts";

export interface PlacementRuleControllerOptions extends NameOptions, SchedulerOptions, TieBreakOptions {
  /** Those of them that are served are used. Default: Clusternet's and OCM's. */
  readonly registries?: readonly Registry[];
  /** Default: 4. */
  readonly concurrency?: number;
}

/** The server's authorizer learns of a role from a watch too, and may be behind ours. */
const authorizerLagMs = 500;
/** Authorizers other than RBAC change with no event. */
const accessRecheckMs = 600_000;

/** All that a pass over the rule takes from a cluster. `undefined` if the cluster might as well not exist. */
function viewOf(
  rule: PlacementRule,
  options: PlacementRuleControllerOptions,
): (cluster?: Cluster) => unknown {
  try {
    const filters = handlesRule(rule, options) ? ruleFilters(rule, options) : undefined;
    return (cluster) =>
      filters && cluster && !rejectionOf(cluster, filters)
        ? hintAmount(cluster, rule.spec.resourceHint?.type)
        : undefined;
  } catch (error) {
    if (isValidationError(error)) return () => undefined;
    throw error;
  }
}

/**
 * Adds the controllers that write each PlacementRule's `status.decisions` and, where the kind is served,
 * copy them to PlacementDecisions. A failed pass keeps the decisions and records why.
 */
export function addPlacementRuleController(
  operator: Operator,
  options: PlacementRuleControllerOptions = {},
): void {
  const { registries = defaultRegistries, concurrency = 4, nameLabel } = options;
  const rules = operator.cache(PlacementRule);
  const fleet = new Fleet(operator, registries);

  async function schedule(rule: PlacementRule, context: ReconcileContext): Promise<void> {
    const { client, events, signal, log } = context;
    const clusters = fleet.clusters();
    const allowed = await reviewAccess(client, rule, { clusters, registries, nameLabel, signal }).catch(
      async (error: unknown) => {
        if (isApiError(error)) await keepDecisions(context, "AccessReviewFailed", error.message);
        throw error;
      },
    );
    const result = decidePlacementRule(rule, clusters, { ...options, allowed });
    const { decisions } = result;
    log.debug({ selected: decisions.length }, "scheduled");
    for (const warning of result.warnings) await events.warning("Questionable", warning);
    const earlier = rule.status?.decisions ?? [];
    if (rule.status && jsonEquals(decisions, earlier)) return;

    const removal = await fleet.removal(signal);
    if (removal) {
      const existing = new Set(clusters.map((cluster) => entryKey(entryFor(cluster))));
      const lost = earlier.some((entry) => !existing.has(entryKey(entry)));
      if (lost) return keepDecisions(context, "RegistryUnavailable", removal);
    }
    // Earlier picks came from this version of the rule, so the write holds only for it.
    const body = { metadata: { resourceVersion: rule.metadata.resourceVersion }, status: { decisions } };
    const stored = await client.status.patch(
      PlacementRule,
      rule.metadata,
      { type: "merge", body },
      { signal },
    );
    const summary = `Selected ${decisions.length} of ${clusters.length} clusters`;
    await events.normal("DecisionsUpdated", withRejections(summary, result.rejections));
    await rules.waitFor(stored, { signal });
  }

  const reconcile: Reconciler<PlacementRule> = async (rule, context) => {
    if (!handlesRule(rule, options)) return;
    if (fleet.outage) return keepDecisions(context, "RegistryUnavailable", fleet.outage);
    try {
      await schedule(rule, context);
    } catch (error) {
      if (isValidationError(error)) return keepDecisions(context, "Misconfigured", error.message);
      throw error;
    }
    if (identityOf(rule)) return { requeueAfterMs: accessRecheckMs };
  };

  const controller = operator.controller(rules, { name: "placementrule", concurrency });
  const views = perObject((rule: PlacementRule) => viewOf(rule, options));
  fleet.triggers(controller, (previous, current) =>
    rules.list().filter((rule) => views(rule)(previous) !== views(rule)(current)),
  );
  const withUsers = () => rules.list().filter((rule) => identityOf(rule));
  for (const kind of [ClusterRole, ClusterRoleBinding, Role, RoleBinding]) {
    controller.watches(metadataOnly<KubeObject>(kind), withUsers, {
      optional: true,
      delayMs: authorizerLagMs,
    });
  }
  controller.reconcile(reconcile);
  addMirror(operator, { ...options, concurrency });
}
