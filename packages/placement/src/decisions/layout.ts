import { type Labels, labelValue } from "@kubeloom/api";
import type { PlacementDecision } from "@kubeloom/api/ocm";

export const clustersPerObject = 100;

export interface DecisionEntry {
  readonly clusterName: string;
  readonly reason?: string;
  readonly score?: number;
}

/** A PlacementDecision as it should be. */
export interface WantedDecision {
  readonly name: string;
  readonly labels: Labels;
  readonly entries: readonly DecisionEntry[];
}

/** `number` runs from 1. */
export function decisionName(owner: string, number: number): string {
  return `${owner}-decision-${number}`;
}

/** Whom these objects concern: the owner in their label, and whoever would want their name. */
export function ownersOf(decisions: readonly (PlacementDecision | undefined)[], label: string) {
  return decisions.flatMap((decision) => {
    if (!decision) return [];
    const { namespace, name, labels } = decision.metadata;
    const owners = [labelValue(labels, label), /^(.+)-decision-\d+$/.exec(name)?.[1]];
    return owners.flatMap((owner) => (owner ? { namespace, name: owner } : []));
  });
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  const parts = [];
  for (let start = 0; start < items.length; start += size) parts.push(items.slice(start, start + size));
  return parts;
}
