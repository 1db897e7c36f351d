import type { Strategy, WeightRule } from "@kubeloom/placement/replicas";
import { divideRanked } from "../../packages/placement/src/replicas/divide.ts";
import { webster } from "../../packages/placement/src/replicas/webster.ts";
import type { Suite } from "../suite.ts";

type Counts = Readonly<Record<string, number>>;

interface DivideInput {
  readonly strategy: Strategy;
  readonly replicas: number;
  readonly clusters: readonly { readonly name: string; readonly free?: number }[];
  readonly weights?: readonly WeightRule[];
  readonly previous?: Counts;
  readonly uid?: string;
  readonly fresh?: boolean;
}

interface WebsterInput {
  readonly seats: number;
  readonly weights?: Counts;
  readonly initial?: Counts;
}

export const suite: Suite = {
  "karmada.divide"({ clusters, previous = {}, ...options }: DivideInput) {
    // Karmada's other two strategies never look at room, which here is said by leaving it out.
    const usesRoom = options.strategy === "DynamicWeight" || options.strategy === "Aggregated";
    // Karmada gets its clusters ranked, and the cases list them so. `divideReplicas` ranks them by name.
    const { assignments, shortfall } = divideRanked(
      clusters.map(({ name, free = 0 }) => (usesRoom ? { name, free } : { name })),
      { ...options, previous: Object.entries(previous).map(([name, replicas]) => ({ name, replicas })) },
    );
    if (shortfall > 0) return { unschedulable: true };
    const replicas = Object.fromEntries(assignments.map((each) => [each.name, each.replicas]));
    return { unschedulable: false, replicas };
  },

  "karmada.webster"({ seats, weights = {}, initial = {} }: WebsterInput) {
    const names = Object.keys({ ...weights, ...initial }).sort();
    const totals = webster(
      names.map((name) => ({ weight: weights[name] ?? 0, seats: initial[name] ?? 0, limit: Infinity })),
      seats,
    );
    return { seats: Object.fromEntries(names.map((name, index) => [name, totals[index]])) };
  },
};
