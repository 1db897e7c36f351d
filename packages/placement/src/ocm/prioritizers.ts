import { assertValid, describeObject, type FieldProblem, type Ref } from "@kubeloom/api";
import type { Placement } from "@kubeloom/api/ocm";
import type { Cluster } from "../engine/cluster.ts";
import type { Scorer } from "../engine/rank.ts";
import { maxScore, mostAllocatable, steady, truncate } from "../engine/scorers.ts";
import type { HubState } from "./hub.ts";

interface AddOn {
  readonly resourceName: string;
  readonly scoreName: string;
}

export interface Prioritizer {
  readonly name: string;
  readonly weight: number;
  readonly addOn?: AddOn;
  /** The allocatable resource that it ranks by. */
  readonly resource?: string;
}

const resources = new Map([
  ["ResourceAllocatableCPU", "cpu"],
  ["ResourceAllocatableMemory", "memory"],
]);
const defaults = ["Balance", "Steady"];
const builtIns = [...defaults, ...resources.keys()];

/**
 * The prioritizers that are on. Of several entries for one, the last counts.
 * @throws ValidationError if the policy is misconfigured.
 */
export function prioritizersOf(placement: Placement): Prioritizer[] {
  const { mode, configurations = [] } = placement.spec.prioritizerPolicy ?? {};
  const problems: FieldProblem[] = [];
  const refuse = (field: string, message: string) =>
    problems.push({ field: `spec.prioritizerPolicy.${field}`, message });
  if (mode && mode !== "Additive" && mode !== "Exact") refuse("mode", "must be Additive or Exact");

  const chosen = new Map<string, Prioritizer>();
  /** A later entry can still turn an unknown built-in off. */
  const unknown = new Map<string, string>();
  if (mode !== "Exact") for (const name of defaults) chosen.set(name, { name, weight: 1 });
  for (const [i, { scoreCoordinate, weight = 1 }] of configurations.entries()) {
    const at = `configurations[${i}].scoreCoordinate`;
    const { type = "BuiltIn", builtIn = "", addOn } = scoreCoordinate ?? {};
    if (Math.abs(weight) > 10) refuse(`configurations[${i}].weight`, "must be from -10 to 10");
    if (!scoreCoordinate) refuse(at, "is required");
    else if (type === "BuiltIn") {
      chosen.set(builtIn, { name: builtIn, weight, resource: resources.get(builtIn) });
      if (!builtIns.includes(builtIn)) unknown.set(builtIn, `${at}.builtIn`);
    } else if (type !== "AddOn") refuse(`${at}.type`, "must be BuiltIn or AddOn");
    else if (addOn) {
      const name = `AddOn/${addOn.resourceName}/${addOn.scoreName}`;
      chosen.set(name, { name, weight, addOn });
    } else if (weight !== 0) refuse(`${at}.addOn`, "is required when the type is AddOn");
  }
  for (const [name, field] of unknown) {
    if (chosen.get(name)?.weight !== 0) refuse(field, `must be one of ${builtIns.join(", ")}`);
  }
  assertValid(describeObject(placement), problems);
  return [...chosen.values()].filter(({ weight }) => weight !== 0);
}

/** 100 for a cluster that no other placement uses, down to -100 for the most used one. */
function balance(hub: HubState, placement: Ref): Scorer["score"] {
  return (clusters) => {
    const totals = hub.listings.totals();
    const own = hub.listings.heldBy(placement);
    const most = hub.listings.mostExcept(placement);
    return clusters.map(({ name }) => {
      const total = totals.get(name);
      const uses = total === undefined ? 0 : total - (own.get(name) ?? 0);
      return uses === 0 ? maxScore : 2 * truncate(maxScore * (0.5 - uses / most));
    });
  };
}

export interface ScoringContext {
  readonly hub: HubState;
  readonly placement: Ref;
  readonly isHeld: (cluster: Cluster) => boolean;
  readonly now: Date;
}

/** Makes the scorers of one pass, and notes how long the add-on scores that they read hold. */
export class Scoring {
  /** When the first of those scores expires, in epoch milliseconds. */
  validUntil = Infinity;
  readonly #expired = new Map<string, number>();
  readonly #context: ScoringContext;

  constructor(context: ScoringContext) {
    this.#context = context;
  }

  get warnings(): string[] {
    return [...this.#expired].map(
      ([name, count]) => `${name} has expired for ${count} cluster(s), and counts as 0`,
    );
  }

  scorerFor({ name, weight, addOn, resource }: Prioritizer): Scorer {
    const { hub, placement, isHeld } = this.#context;
    if (addOn)
      return { name, weight, score: (all) => all.map((each) => this.#addOnScore(each, name, addOn)) };
    if (resource) return { ...mostAllocatable(resource, { weight }), name };
    return name === "Steady" ? steady(isHeld, { weight }) : { name, weight, score: balance(hub, placement) };
  }

  #addOnScore(cluster: Cluster, name: string, { resourceName, scoreName }: AddOn): number {
    const { hub, now } = this.#context;
    const status = hub.scores.get({ namespace: cluster.name, name: resourceName })?.status;
    if (status?.validUntil) {
      const end = Date.parse(status.validUntil);
      if (now.getTime() > end) {
        this.#expired.set(name, (this.#expired.get(name) ?? 0) + 1);
        return 0;
      }
      if (end < this.validUntil) this.validUntil = end;
    }
    return status?.scores?.find((score) => score.name === scoreName)?.value ?? 0;
  }
}
