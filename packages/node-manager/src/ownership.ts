import {
  isRecord,
  jsonEquals,
  type KubeObject,
  type Labels,
  labelValue,
  type MergePatch,
  ValidationError,
} from "@kubeloom/api";
import type { Node } from "@kubeloom/api/core";

/**
 * Records which owner set which labels on a node, as JSON:
 * `{"version":1,"owners":{"<owner>":{"labels":{"<key>":"<value>"}}}}`.
 */
export const ownershipAnnotation = "kubeloom.dev/ownership";
const formatVersion = 1;

/** What one owner keeps on a node. */
export interface Claim {
  readonly labels?: Labels;
}

export type Ownership = ReadonlyMap<string, Claim>;

/** A key that an owner wants, but that someone else holds with another value. */
export interface Conflict {
  readonly key: string;
  readonly value: string;
  /** Absent if it was set by hand or by another program. */
  readonly owner: string | undefined;
}

export interface OwnedChange {
  /** The labels and the record together, or `undefined` if nothing has to change. */
  readonly patch: MergePatch<Node> | undefined;
  readonly conflicts: readonly Conflict[];
}

function isClaim(claim: unknown): claim is Claim {
  if (!isRecord(claim)) return false;
  const { labels = {} } = claim;
  return isRecord(labels) && Object.values(labels).every((value) => typeof value === "string");
}

/**
 * The node's ownership record, by owner.
 * @throws ValidationError if the record is damaged or from a later release, since a guess could remove the wrong labels.
 */
export function readOwnership({ metadata }: Pick<KubeObject, "metadata">): Ownership {
  const text = labelValue(metadata.annotations, ownershipAnnotation);
  if (text === undefined) return new Map();
  const refuse = (message: string): never => {
    const field = `metadata.annotations["${ownershipAnnotation}"]`;
    throw new ValidationError(`Node ${metadata.name}`, [{ field, message }]);
  };
  let record: unknown;
  try {
    record = JSON.parse(text);
  } catch {
    return refuse("is not JSON");
  }
  if (!isRecord(record) || record.version !== formatVersion)
    return refuse(`is not of version ${formatVersion}`);
  const { owners } = record;
  if (!isRecord(owners)) return refuse("has no owners");
  return new Map(
    Object.entries(owners).map(([owner, claim]) => [
      owner,
      isClaim(claim) ? claim : refuse("has a damaged entry"),
    ]),
  );
}

/** The node's labels without those that an owner has set. */
export function unownedLabels(node: Pick<KubeObject, "metadata">): Labels {
  const { labels = {} } = node.metadata;
  const claims = [...readOwnership(node).values()];
  if (claims.length === 0) return labels;
  const isOwned = (key: string) => claims.some((claim) => labelValue(claim.labels, key) !== undefined);
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !isOwned(key)));
}

/**
 * What to patch so that `owner` keeps exactly `wanted` on a node; pass `{}` to let go of everything.
 * It never overwrites or adopts a key that nobody owns. Owners that agree share a key, and the last
 * one removes it; of two that disagree, the one that holds the key keeps it.
 */
export function planOwnedChange(
  node: Pick<KubeObject, "metadata">,
  owner: string,
  wanted: Claim,
): OwnedChange {
  const others = new Map(readOwnership(node));
  const held = others.get(owner)?.labels ?? {};
  others.delete(owner);
  const otherHolder = (key: string) => {
    for (const [name, claim] of others) {
      const value = labelValue(claim.labels, key);
      if (value !== undefined) return { owner: name, value };
    }
    return undefined;
  };

  const edits = new Map<string, string | null>();
  const kept = new Map<string, string>();
  const conflicts: Conflict[] = [];
  for (const [key, value] of Object.entries(wanted.labels ?? {})) {
    const current = labelValue(node.metadata.labels, key);
    const holder = otherHolder(key);
    if (holder && holder.value !== value) conflicts.push({ key, ...holder });
    else if (!holder && current !== undefined && labelValue(held, key) === undefined) {
      if (current !== value) conflicts.push({ key, value: current, owner: undefined });
    } else {
      kept.set(key, value);
      if (current !== value) edits.set(key, value);
    }
  }
  for (const [key, value] of Object.entries(held)) {
    // A value that is no longer the one we set belongs to whoever changed it.
    if (!kept.has(key) && !otherHolder(key) && labelValue(node.metadata.labels, key) === value)
      edits.set(key, null);
  }

  const labels = Object.fromEntries(kept);
  if (edits.size === 0 && jsonEquals(labels, held)) return { patch: undefined, conflicts };
  const owners = kept.size > 0 ? others.set(owner, { labels }) : others;
  const record =
    owners.size > 0 ? JSON.stringify({ version: formatVersion, owners: Object.fromEntries(owners) }) : null;
  const metadata = { labels: Object.fromEntries(edits), annotations: { [ownershipAnnotation]: record } };
  return { patch: { metadata }, conflicts };
}
