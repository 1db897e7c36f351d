import { parseAnnotationWords, parseLabelWords, parseTaintWords } from "@kubeloom/node-manager";
import type { ChangeFlags } from "./flags.ts";
import { runChange } from "./run-change.ts";
import { splitWords } from "./selection.ts";

function split(words: readonly string[], forms: string) {
  const parts = splitWords(words);
  if (parts.changes.length === 0) throw new Error(`no change is given: add ${forms}`);
  return parts;
}

/** kubectl's word for a change that adds, removes or does both. */
function verb(added: string, { adds, removes }: { adds: number; removes: number }): string {
  return removes === 0 ? added : adds === 0 ? `un${added}` : "modified";
}

function keyChange(words: readonly string[], flags: ChangeFlags, parse: typeof parseLabelWords) {
  const { names, changes } = split(words, "KEY=VALUE or KEY-");
  return { names, change: parse(changes), rules: { overwrite: flags.overwrite ?? false, exact: true } };
}

export async function label(words: readonly string[], flags: ChangeFlags): Promise<void> {
  const { names, change, rules } = keyChange(words, flags, parseLabelWords);
  const counts = { adds: Object.keys(change.set).length, removes: change.remove.length };
  await runChange(names, flags, {
    words: [verb("labeled", counts), "not labeled"],
    run: (manager, { nodes, options }) => manager.changeLabels(nodes, change, { ...options, ...rules }),
  });
}

export async function annotate(words: readonly string[], flags: ChangeFlags): Promise<void> {
  const { names, change, rules } = keyChange(words, flags, parseAnnotationWords);
  await runChange(names, flags, {
    words: ["annotated", "unchanged"],
    run: (manager, { nodes, options }) => manager.changeAnnotations(nodes, change, { ...options, ...rules }),
  });
}

export async function taint(words: readonly string[], flags: ChangeFlags): Promise<void> {
  const { names, changes } = split(words, "KEY[=VALUE]:EFFECT, KEY:EFFECT- or KEY-");
  const change = parseTaintWords(changes);
  const { overwrite = false } = flags;
  await runChange(names, flags, {
    words: [verb("tainted", { adds: change.add.length, removes: change.remove.length }), "unchanged"],
    run: (manager, { nodes, options }) =>
      manager.changeTaints(nodes, change, { ...options, overwrite, strict: true }),
  });
}

const scheduling = (action: "cordon" | "uncordon") => (names: readonly string[], flags: ChangeFlags) =>
  runChange(names, flags, {
    words: [`${action}ed`, `already ${action}ed`],
    run: (manager, { nodes, options }) => manager[action](nodes, options),
  });

export const cordon = scheduling("cordon");
export const uncordon = scheduling("uncordon");
