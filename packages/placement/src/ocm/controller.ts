import { describeObject, isValidationError, jsonEquals } from "@kubeloom/api";
import { Placement } from "@kubeloom/api/ocm";
import type { Operator, ReconcileContext, Reconciler } from "@kubeloom/runtime";
import { nameClash, writeDecisions } from "../decisions/write.ts";
import type { TieBreakOptions } from "../engine/tie-break.ts";
import { keepDecisions } from "../watch/input.ts";
import { handlesPlacement, type PlacementResult, runPlan } from "./decide.ts";
import { announce } from "./events.ts";
import { HubInputs } from "./inputs.ts";
import { interestOf } from "./interest.ts";
import { type Plan, planPlacement, usesScores } from "./plan.ts";
import { asStored, layOut } from "./recorded-scores.ts";
import { misconfiguredStatus, type PlacementStatus, scheduledStatus } from "./status.ts";

export interface PlacementControllerOptions extends TieBreakOptions {
  /** Default: 8. */
  readonly concurrency?: number;
}

/** Timers cannot span much more than three weeks. */
const longestWaitMs = 86_400_000;

/**
 * Adds the controller that writes each OCM Placement's PlacementDecisions and status. A pass that fails,
 * or finds a misconfigured spec, keeps the decisions and records why.
 */
export function addPlacementController(operator: Operator, options: PlacementControllerOptions = {}): void {
  const { concurrency = 8 } = options;
  const inputs = new HubInputs(operator);

  /** False if it is stored already. */
  async function writeStatus(
    placement: Placement,
    status: PlacementStatus,
    { client, signal }: ReconcileContext,
  ) {
    if (jsonEquals(placement.status, status)) return false;
    const body = { metadata: { resourceVersion: placement.metadata.resourceVersion }, status };
    const stored = await client.status.patch(
      Placement,
      placement.metadata,
      { type: "merge", body },
      { signal },
    );
    await inputs.placements.waitFor(stored, { signal });
    return true;
  }

  async function store(plan: Plan, result: PlacementResult, context: ReconcileContext) {
    const { placement, hub, now } = plan;
    const { events, signal } = context;
    const stored = hub.listings.objectsOf(placement.metadata);
    const layout = layOut(plan, result, stored);
    const update = { ...layout, owner: placement, cache: inputs.decisions.cache, stored };
    const clash = nameClash(update);
    if (clash) return keepDecisions(context, "DecisionConflict", clash);

    if (layout.rescored)
      hub.listings.intend(
        placement.metadata,
        result.selected.map(({ name }) => name),
      );
    let written;
    try {
      const needed = usesScores(plan) ? [...inputs.required, inputs.scores] : inputs.required;
      const removal = (await Promise.all(needed.map((input) => input.removal(signal)))).find(Boolean);
      if (removal) return await keepDecisions(context, "InputUnavailable", removal);
      written = await writeDecisions(update, context);
    } finally {
      if (layout.rescored) hub.listings.intend(placement.metadata, undefined);
    }

    const { satisfied } = result;
    const wrote = written.created.size + written.updated.size + written.deleted.size > 0;
    if (wrote) await announce(events, { written, result, layout });
    const outcome = { groups: layout.groups, satisfied, scoresWritten: wrote && layout.rescored };
    const changed = await writeStatus(placement, scheduledStatus(placement, outcome, now), context);
    if (changed && satisfied.status === "False") await events.warning(satisfied.reason, satisfied.message);
    if (changed || wrote)
      for (const warning of result.warnings) await events.warning("ScoreExpired", warning);

    const next = Math.min(result.expiresAt?.getTime() ?? Infinity, layout.dueAt);
    if (next < Infinity) return { requeueAfterMs: Math.min(Math.max(next - Date.now(), 0), longestWaitMs) };
  }

  const reconcile: Reconciler<Placement> = async (placement, context) => {
    const isFirstPass = !inputs.isRemembered(placement);
    inputs.remember(placement, undefined);
    if (!handlesPlacement(placement)) return;
    const outage = inputs.required.find((input) => input.outage)?.outage;
    if (outage) return keepDecisions(context, "InputUnavailable", outage);

    let plan, result;
    try {
      plan = planPlacement(placement, inputs.hub, options);
      if (usesScores(plan) && inputs.scores.outage) {
        return await keepDecisions(context, "InputUnavailable", inputs.scores.outage);
      }
      result = (isFirstPass ? asStored(plan, options) : undefined) ?? runPlan(plan, options);
    } catch (error) {
      if (!isValidationError(error)) throw error;
      if (error.subject !== describeObject(placement))
        return keepDecisions(context, "InvalidClusterSet", error.message);
      const status = misconfiguredStatus(placement, error.message, new Date());
      if (await writeStatus(placement, status, context))
        await keepDecisions(context, "Misconfigured", error.message);
      return;
    }
    // Before anything is awaited, so that no change falls between this pass and the next.
    inputs.remember(placement, interestOf(plan, result.satisfied));
    context.log.debug({ selected: result.selected.length }, "scheduled");
    return store(plan, result, context);
  };

  const controller = operator.controller(inputs.placements, { name: "placement", concurrency });
  inputs.trigger(controller);
  controller.reconcile(reconcile);
}
