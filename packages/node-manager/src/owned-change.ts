import {
  type FieldProblem,
  jsonEquals,
  labelProblems,
  type Labels,
  labelValue,
  type MergePatch,
} from "@kubeloom/api";
import type { Node } from "@kubeloom/api/core";
import { problemAt } from "./bulk.ts";
import { annotationProblems } from "./key-change.ts";
import {
  type Claim,
  formatOwnership,
  type Ownership,
  ownershipAnnotation,
  readOwnership,
} from "./ownership.ts";
import { type Taint, taintID, taintProblems } from "./taints.ts";

/** What an owner wants on a node. */
export interface Wanted {
  readonly labels?: Labels;
  readonly annotations?: Labels;
  readonly taints?: readonly Taint[];
}

/** A key that an owner wants, but that someone else holds with another value. */
export interface Conflict {
  readonly section: keyof Claim;
  /** For a taint, `key:effect`. */
  readonly key: string;
  readonly value: string;
  /** Absent if it was set by hand or by another program. */
  readonly owner: string | undefined;
}

export interface OwnedChange {
  /** The change and the record together, or `undefined` if nothing has to change. Send it under a lock. */
  readonly patch: MergePatch<Node> | undefined;
  readonly conflicts: readonly Conflict[];
}

/** Everything wrong with what an owner wants, found at `field`. */
export function wantedProblems({ labels, annotations, taints = [] }: Wanted, field: string): FieldProblem[] {
  const reserved = labelValue(annotations, ownershipAnnotation) !== undefined;
  return [
    ...labelProblems(labels, `${field}.labels`),
    ...annotationProblems(annotations, `${field}.annotations`),
    ...problemAt(`${field}.annotations`, reserved && `${ownershipAnnotation} is reserved`),
    ...taintProblems(taints, `${field}.taints`),
  ];
}

interface SectionState {
  readonly current: Labels | undefined;
  readonly wanted: Labels | undefined;
  readonly held: Labels | undefined;
  readonly others: Ownership;
}

function planSection(section: keyof Claim, { current, wanted = {}, held = {}, others }: SectionState) {
  const otherHolder = (key: string) => {
    for (const [owner, claim] of others) {
      const value = labelValue(claim[section], key);
      if (value !== undefined) return { owner, value };
    }
    return undefined;
  };

  const edits = new Map<string, string | null>();
  const kept = new Map<string, string>();
  const conflicts: Conflict[] = [];
  for (const [key, value] of Object.entries(wanted)) {
    const present = labelValue(current, key);
    const holder = otherHolder(key);
    if (holder && holder.value !== value) conflicts.push({ section, key, ...holder });
    else if (!holder && present !== undefined && labelValue(held, key) === undefined) {
      if (present !== value) conflicts.push({ section, key, value: present, owner: undefined });
    } else {
      kept.set(key, value);
      if (present !== value) edits.set(key, value);
    }
  }
  for (const [key, value] of Object.entries(held)) {
    // A value that is no longer the one we set belongs to whoever changed it.
    if (!kept.has(key) && !otherHolder(key) && labelValue(current, key) === value) edits.set(key, null);
  }
  return { edits, conflicts, kept: kept.size > 0 ? Object.fromEntries(kept) : undefined };
}

function taintValues(taints: readonly Taint[] = []): Labels {
  return Object.fromEntries(taints.map((taint) => [taintID(taint), taint.value ?? ""]));
}

/**
 * What to patch so that `owner` keeps exactly `wanted` on a node; pass `{}` to let go of everything.
 * It never overwrites or adopts a key that nobody owns. Owners that agree share a key, and the last
 * one removes it; of two that disagree, the one that holds the key keeps it.
 */
export function planOwnedChange(node: Node, owner: string, wanted: Wanted): OwnedChange {
  const others = new Map(readOwnership(node));
  const held = others.get(owner) ?? {};
  others.delete(owner);
  const plan = (section: keyof Claim, current: Labels | undefined, values: Labels | undefined) =>
    planSection(section, { current, wanted: values, held: held[section], others });
  const labels = plan("labels", node.metadata.labels, wanted.labels);
  const annotations = plan("annotations", node.metadata.annotations, wanted.annotations);
  const taints = plan("taints", taintValues(node.spec?.taints), taintValues(wanted.taints));

  const sections = [labels, annotations, taints];
  const conflicts = sections.flatMap((section) => section.conflicts);
  const claim = { labels: labels.kept, annotations: annotations.kept, taints: taints.kept };
  if (sections.every(({ edits }) => edits.size === 0) && jsonEquals(claim, held)) {
    return { patch: undefined, conflicts };
  }

  const record = formatOwnership(sections.some(({ kept }) => kept) ? others.set(owner, claim) : others);
  const metadata = {
    labels: Object.fromEntries(labels.edits),
    annotations: { ...Object.fromEntries(annotations.edits), [ownershipAnnotation]: record },
  };
  if (taints.edits.size === 0) return { patch: { metadata }, conflicts };
  const list = [
    ...(node.spec?.taints ?? []).filter((taint) => !taints.edits.has(taintID(taint))),
    ...(wanted.taints ?? []).filter((taint) => typeof taints.edits.get(taintID(taint)) === "string"),
  ];
  return { patch: { metadata, spec: { taints: list } }, conflicts };
}
