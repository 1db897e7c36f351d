import { labelMatcher, type Labels, parseSelector, type Requirement, type Selector } from "@kubeloom/api";

/** A label, with one of `values` if those are given. */
interface LabelTerm {
  readonly key: string;
  readonly values: readonly string[] | undefined;
}

/** A label selector, in the terms that the label index can serve. */
export interface LabelPlan {
  readonly present: readonly LabelTerm[];
  readonly absent: readonly LabelTerm[];
  /** The test for `>` and `<`, if there are any. */
  readonly rest: ((labels: Labels | undefined) => boolean) | undefined;
}

const mostCached = 4096;
const longestCached = 512;
const cached = new Map<string, LabelPlan>();

const compares = ({ operator }: Requirement) => operator === "gt" || operator === "lt";
const negates = ({ operator }: Requirement) => operator === "!" || operator === "!=" || operator === "notin";

/** V8 keeps one copy of a property name, as of the short strings that it parses, and compares those by address. */
const interned = (text: string) => Object.keys({ [text]: true })[0] ?? text;

function labelTerm(term: Requirement): LabelTerm {
  const anyValue = compares(term) || term.operator === "exists" || term.operator === "!";
  return { key: term.key, values: anyValue ? undefined : term.values.map(interned) };
}

function plan(selector: Selector): LabelPlan {
  const terms = parseSelector(selector);
  return {
    present: terms.filter((term) => !negates(term)).map(labelTerm),
    absent: terms.filter(negates).map(labelTerm),
    rest: terms.some(compares) ? labelMatcher(terms.filter(compares)) : undefined,
  };
}

/** Parsing costs more than most lookups, so text is parsed once. An object may have changed since last time. */
export function labelPlan(selector: Selector): LabelPlan {
  if (typeof selector !== "string" || selector.length > longestCached) return plan(selector);
  let known = cached.get(selector);
  if (!known) {
    if (cached.size >= mostCached) cached.clear();
    cached.set(selector, (known = plan(selector)));
  }
  return known;
}
