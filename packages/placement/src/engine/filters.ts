import { formatSelector, labelMatcher, labelValue, type Selector } from "@kubeloom/api";
import type { Filter } from "./place.ts";

export const notTerminating: Filter = {
  name: "terminating",
  reject: (cluster) => (cluster.terminating ? "it is being deleted" : undefined),
};

/** @throws ValidationError if the selector is invalid. */
export function matchLabels(selector: Selector): Filter {
  const matches = labelMatcher(selector);
  const reason = `its labels do not match ${formatSelector(selector)}`;
  return { name: "labels", reject: (cluster) => (matches(cluster.labels) ? undefined : reason) };
}

export interface NameOptions {
  /** Compare names with this label instead of the cluster's own name. OCM's controller uses the label `name`. */
  readonly nameLabel?: string;
}

export function matchNames(names: Iterable<string>, { nameLabel }: NameOptions = {}): Filter {
  const wanted = new Set<string | undefined>(names);
  return {
    name: "names",
    reject: (cluster) =>
      wanted.has(nameLabel ? labelValue(cluster.labels, nameLabel) : cluster.name)
        ? undefined
        : "it is not named",
  };
}

/** Needs each condition type to have the given status. A condition that was never reported is `Unknown`. */
export function matchConditions(wanted: Readonly<Record<string, string>>): Filter {
  const entries = Object.entries(wanted);
  return {
    name: "conditions",
    reject(cluster) {
      for (const [type, status] of entries) {
        const actual = labelValue(cluster.conditions, type) ?? "Unknown";
        if (actual !== status) return `condition ${type} is ${actual}, not ${status}`;
      }
      return undefined;
    },
  };
}
