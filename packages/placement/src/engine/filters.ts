import { formatSelector, labelMatcher, labelValue, type Selector } from "@kubeloom/api";
import type { Cluster } from "./cluster.ts";
import type { RejectedVerdict } from "./decision.ts";

export interface Filter {
  readonly name: string;
  /** Why the cluster cannot be used, or `undefined` if it can. Equal reasons are counted together. */
  reject(cluster: Cluster): string | undefined;
}

/** The verdict of the first filter that rejects the cluster, if one does. */
export function rejectionOf(cluster: Cluster, filters: readonly Filter[]): RejectedVerdict | undefined {
  for (const filter of filters) {
    const reason = filter.reject(cluster);
    if (reason !== undefined) return { cluster, outcome: "rejected", filter: filter.name, reason };
  }
  return undefined;
}

/** Needs the cluster's registry to report it healthy. */
export const ready: Filter = {
  name: "ready",
  reject: (cluster) => (cluster.ready === "True" ? undefined : "it is not ready"),
};

export const notTerminating: Filter = {
  name: "terminating",
  reject: (cluster) => (cluster.terminating ? "it is being deleted" : undefined),
};

function matchField(name: "labels" | "claims", selector: Selector): Filter {
  const matches = labelMatcher(selector);
  const reason = `its ${name} do not match ${formatSelector(selector)}`;
  return { name, reject: (cluster) => (matches(cluster[name]) ? undefined : reason) };
}

/** @throws ValidationError if the selector is invalid. */
export function matchLabels(selector: Selector): Filter {
  return matchField("labels", selector);
}

/** Tests claims as if they were labels. @throws ValidationError if the selector is invalid. */
export function matchClaims(selector: Selector): Filter {
  return matchField("claims", selector);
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

/**
 * Needs each condition type to have the given status. A condition that was never reported is `Unknown`,
 * and is the only kind that an empty status accepts.
 */
export function matchConditions(wanted: Readonly<Record<string, string>>): Filter {
  const entries = Object.entries(wanted);
  return {
    name: "conditions",
    reject(cluster) {
      for (const [type, status] of entries) {
        const actual = labelValue(cluster.conditions, type) ?? (status ? "Unknown" : "");
        if (actual !== status) return `condition ${type} is ${actual}, not ${status || "absent"}`;
      }
      return undefined;
    },
  };
}
