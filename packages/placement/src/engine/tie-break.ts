import { type FieldProblem, keyOf, type KubeObject, labelValue } from "@kubeloom/api";
import type { TieBreak } from "./rank.ts";

/** FNV-1a over a text and an end mark, going on from `state`. */
function absorb(state: number, text: string): number {
  let hash = state;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return Math.imul(hash, 0x01000193);
}

/**
 * Orders equal clusters by a hash of `key` and the cluster, so that different workloads prefer different
 * clusters, and each always the same ones. A cluster that comes or goes does not reorder the others.
 */
export function hashTieBreak(key: string): TieBreak {
  const start = absorb(0x811c9dc5, key);
  return ({ registry, namespace = "", name }) => {
    let hash = absorb(absorb(absorb(start, registry), namespace), name);
    // MurmurHash3's last step: FNV alone leaves names that differ only at the end close together.
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    return (hash ^ (hash >>> 16)) >>> 0;
  };
}

export interface TieBreakOptions {
  /** How equal clusters are ordered, for objects without the annotation `kubeloom.dev/tie-break`. Default: `name`. */
  readonly tieBreak?: "name" | "hash";
}

const annotation = "kubeloom.dev/tie-break";

export function tieBreakProblems({ metadata }: KubeObject): FieldProblem[] {
  const value = labelValue(metadata.annotations, annotation) ?? "name";
  if (value === "name" || value === "hash") return [];
  return [{ field: `metadata.annotations["${annotation}"]`, message: "must be name or hash" }];
}

export function tieBreakOf({ metadata }: KubeObject, { tieBreak }: TieBreakOptions): TieBreak | undefined {
  const chosen = labelValue(metadata.annotations, annotation) ?? tieBreak;
  return chosen === "hash" ? hashTieBreak(keyOf(metadata)) : undefined;
}
