import type { FieldSelector, KubeObject } from "@kubeloom/api";
import type { MetadataQuery } from "@kubeloom/node-manager";
import type { SelectionFlags } from "./flags.ts";

/** Splits arguments into the nodes, which come first, and the changes. No node's name has `=` or `:`, or ends in `-`. */
export function splitWords(words: readonly string[]): { names: string[]; changes: string[] } {
  const first = words.findIndex((word) => /[=:]|-$/.test(word));
  const count = first < 0 ? words.length : first;
  return { names: words.slice(0, count), changes: words.slice(count) };
}

/** Takes `NAME` and `node/NAME`. */
export function nodeNames(words: readonly string[]): string[] {
  return words.map((word) => {
    const name = word.replace(/^(?:nodes?|no)\//, "");
    if (name === "" || /[/=:]/.test(name))
      throw new Error(`${JSON.stringify(word)} is not the name of a node`);
    return name;
  });
}

/** A `FieldSelector` has each field once, so the nodes that `metadata.name!=` leaves out are set apart. */
function parseFields(text: string): { fields: FieldSelector; excluded: Set<string> } {
  const fields = new Map<string, FieldSelector[string]>();
  const excluded = new Set<string>();
  for (const term of text.split(",").filter(Boolean)) {
    const [, field, operator, value = ""] = /^\s*([^\s!=]+)\s*(!=|==?)\s*([^\s=]*)\s*$/.exec(term) ?? [];
    if (!field)
      throw new Error(`--field-selector: ${JSON.stringify(term)} must be FIELD=VALUE or FIELD!=VALUE`);
    if (fields.has(field)) throw new Error(`--field-selector: ${field} is given twice`);
    if (field === "metadata.name" && operator === "!=") excluded.add(value);
    else fields.set(field, operator === "!=" ? { not: value } : value);
  }
  return { fields: Object.fromEntries(fields), excluded };
}

/** Whether any flag selects nodes. */
export function hasSelection({ all, selector, fieldSelector, os, arch }: SelectionFlags): boolean {
  return (all ?? selector ?? fieldSelector ?? os ?? arch) !== undefined;
}

/** The nodes that the flags select, found with `find`. */
export async function findByFlags<T extends KubeObject>(
  flags: SelectionFlags,
  find: (query: MetadataQuery) => Promise<T[]>,
): Promise<T[]> {
  const { selector, fieldSelector = "", os, arch } = flags;
  const { fields, excluded } = parseFields(fieldSelector);
  const nodes = await find({ all: true, labels: selector, fields, os, arch });
  return nodes.filter(({ metadata }) => !excluded.has(metadata.name));
}

/** A change must name its nodes in exactly one way. An empty selector, as from an unset variable, is none. */
export function checkSelection(names: readonly string[], flags: SelectionFlags): void {
  if (names.length > 0 && hasSelection(flags)) {
    throw new Error("give either the names of nodes or flags that select them, not both");
  }
  if (names.length === 0 && !hasSelection(flags)) {
    throw new Error("no nodes are selected: give their names, or -l, --os or --all");
  }
  const selectors = { "--selector": flags.selector, "--field-selector": flags.fieldSelector };
  for (const [flag, text] of Object.entries(selectors)) {
    if (text !== undefined && /^[\s,]*$/.test(text))
      throw new Error(`${flag} is empty: for every node, use --all`);
  }
}
