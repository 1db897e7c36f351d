/** The answer to a question that should have one. Several matches are never resolved to the first. */
export type Match<T> =
  | { readonly outcome: "found"; readonly object: T }
  | { readonly outcome: "ambiguous"; readonly candidates: readonly T[] }
  | { readonly outcome: "none" };

/** Reads the result of a lookup that should find one object, such as a node by its provider id. */
export function matchOf<T extends object>(candidates: readonly T[]): Match<T> {
  const [object] = candidates;
  if (!object) return { outcome: "none" };
  return candidates.length === 1 ? { outcome: "found", object } : { outcome: "ambiguous", candidates };
}
