import { labelMatcher, type Labels, parseSelector, type Requirement, type Selector } from "@kubeloom/api";

/** A label selector, split by whether the label index can serve a term. */
export interface LabelPlan {
  /** Labels that must be present, with one of `values` if those are given. */
  readonly served: readonly { readonly key: string; readonly values: readonly string[] | undefined }[];
  /** The test for the other terms, if there are any. */
  readonly rest: ((labels: Labels | undefined) => boolean) | undefined;
}

const mostCached = 4096;
const longestCached = 512;
const cached = new Map<string, LabelPlan>();

const listsValues = ({ operator }: Requirement) => operator === "=" || operator === "==" || operator === "in";
const needsLabel = ({ operator }: Requirement) =>
  operator !== "!" && operator !== "!=" && operator !== "notin";

/** V8 keeps one copy of a property name, as of the short strings that it parses, and compares those by address. */
const interned = (text: string) => Object.keys({ [text]: true })[0] ?? text;

function plan(selector: Selector): LabelPlan {
  const terms = parseSelector(selector);
  const rest = terms.filter((term) => !listsValues(term) && term.operator !== "exists");
  return {
    served: terms
      .filter(needsLabel)
      .map((term) => ({ key: term.key, values: listsValues(term) ? term.values.map(interned) : undefined })),
    rest: rest.length > 0 ? labelMatcher(rest) : undefined,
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
