import { assertValid, describeObject } from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import type { Cluster } from "../engine/cluster.ts";
import { type Filter, notTerminating } from "../engine/filters.ts";
import type { SpreadConstraint } from "../engine/spread.ts";
import { type TaintFilter, tolerate } from "../engine/taints.ts";
import type { TieBreakOptions } from "../engine/tie-break.ts";
import { boundSets, eligibleSets, inSets } from "./cluster-sets.ts";
import type { HubState } from "./hub.ts";
import { matchPredicates, type PredicateFilter } from "./predicates.ts";
import { type Prioritizer, prioritizersOf } from "./prioritizers.ts";
import { specProblems, spreadOf } from "./spec.ts";

export interface PlacementOptions extends TieBreakOptions {
  /** The time by which tolerations and scores expire. Default: the present. */
  readonly now?: Date;
  /** The names of the clusters that it has now. Default: those in its PlacementDecisions on the hub. */
  readonly held?: Iterable<string>;
  /** More filters, tried after the Placement's own. */
  readonly filters?: readonly Filter[];
}

/** A Placement in the engine's terms, at one moment. */
export interface Plan {
  readonly placement: Placement;
  readonly hub: HubState;
  readonly now: Date;
  readonly isHeld: (cluster: Cluster) => boolean;
  readonly boundSets: readonly string[];
  readonly eligibleSets: readonly string[];
  /** All of them, in order. */
  readonly filters: readonly Filter[];
  readonly predicates: PredicateFilter;
  readonly taints: TaintFilter;
  readonly prioritizers: readonly Prioritizer[];
  readonly spread: readonly SpreadConstraint[];
}

/** @throws ValidationError if the Placement, or a set that it uses, is misconfigured. Its `subject` says which. */
export function planPlacement(placement: Placement, hub: HubState, options: PlacementOptions): Plan {
  const { now = new Date(), filters = [] } = options;
  assertValid(describeObject(placement), specProblems(placement));
  const predicates = matchPredicates(placement, hub);
  const prioritizers = prioritizersOf(placement);

  const held = options.held ? new Set(options.held) : hub.listings.heldBy(placement.metadata);
  const isHeld = ({ name }: Cluster) => held.has(name);
  const taints = tolerate(placement.spec.tolerations ?? [], { now, held: isHeld });
  const bound = boundSets(hub, placement.metadata.namespace);
  const eligible = eligibleSets(placement, bound);
  return {
    placement,
    hub,
    now,
    isHeld,
    boundSets: bound,
    eligibleSets: eligible,
    filters: [inSets(hub, eligible), notTerminating, predicates, taints, ...filters],
    predicates,
    taints,
    prioritizers,
    spread: spreadOf(placement),
  };
}

export function usesScores({ predicates, prioritizers }: Plan): boolean {
  return predicates.usesScores || prioritizers.some(({ addOn }) => addOn);
}
