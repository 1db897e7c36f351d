import { assertValid, labelValueProblem, ValidationError } from "@kubeloom/api";
import { type KeyChange, setAndRemovedProblems } from "./key-change.ts";
import { createTaintCheck, type Taint, type TaintChange, type TaintMatch, taintProblem } from "./taints.ts";

function refuse(word: string, message: string): never {
  throw new ValidationError(JSON.stringify(word), [{ field: "", message }]);
}

function parseKeyWords(
  words: readonly string[],
  valueProblem: (value: string) => string | undefined,
): Required<KeyChange> {
  const set = new Map<string, string>();
  const remove: string[] = [];
  for (const word of words) {
    const equals = word.indexOf("=");
    if (equals >= 0) {
      const value = word.slice(equals + 1);
      const problem = valueProblem(value);
      if (problem) refuse(word, problem);
      set.set(word.slice(0, equals), value);
    } else if (word.endsWith("-")) remove.push(word.slice(0, -1));
    else refuse(word, "must be KEY=VALUE or KEY-");
  }
  const change = { set: Object.fromEntries(set), remove };
  assertValid("the change", setAndRemovedProblems(change));
  return change;
}

/** Reads the words of `kubectl label`: `key=value` sets and `key-` removes. */
export function parseLabelWords(words: readonly string[]): Required<KeyChange> {
  return parseKeyWords(words, labelValueProblem);
}

/** Reads the words of `kubectl annotate`. A value may be any text. */
export function parseAnnotationWords(words: readonly string[]): Required<KeyChange> {
  return parseKeyWords(words, () => undefined);
}

/** Reads the words of `kubectl taint`: `key[=value]:Effect` adds, and `key:Effect-` or `key-` removes. */
export function parseTaintWords(words: readonly string[]): Required<TaintChange> {
  const add: Taint[] = [];
  const remove: TaintMatch[] = [];
  const checkAddition = createTaintCheck();
  for (const word of words) {
    const removal = word.endsWith("-");
    const parts = /^([^=:]*)(?:(?:=([^=:]*))?:([^:]*))?$/.exec(removal ? word.slice(0, -1) : word);
    if (!parts) refuse(word, "must be KEY[=VALUE]:EFFECT, KEY:EFFECT- or KEY-");
    const [, key = "", value, effect] = parts;
    const taint = { key, ...(value && { value }), effect: effect ?? "" };
    const problem = removal ? taintProblem({ key, value, effect }, "optional") : checkAddition(taint);
    if (problem) refuse(word, problem);
    if (removal) remove.push({ key, effect });
    else add.push(taint);
  }
  return { add, remove };
}
