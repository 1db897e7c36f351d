import { ValidationError } from "./errors.ts";
import { quote } from "./quote.ts";
import { type Operator, type Requirement, requirementProblem } from "./requirement.ts";

const tokenPattern = /[=!]=|[=!(),<>]|[^ \t\r\n=!(),<>]+/g;
const operators = new Map<string | undefined, Operator>([
  ["=", "="],
  ["==", "=="],
  ["!=", "!="],
  ["in", "in"],
  ["notin", "notin"],
  [">", "gt"],
  ["<", "lt"],
]);

/** Parses the text form of a label selector into its terms, in the order written. */
export function parseSelectorText(text: string): Requirement[] {
  const tokens = text.match(tokenPattern) ?? [];
  let position = 0;

  const fail = (message: string): never => {
    throw new ValidationError(`label selector ${quote(text)}`, [{ field: "", message }]);
  };
  const expected = (what: string): never =>
    fail(`expected ${what} but found ${position < tokens.length ? quote(tokens[position]) : "the end"}`);
  const take = (symbol: string) => tokens[position] === symbol && ++position > 0;
  const word = () => (/^[^=!(),<>]/.test(tokens[position] ?? "") ? tokens[position++] : undefined);

  function set(): string[] {
    if (!take("(")) expected('"("');
    const values = [];
    do values.push(word() ?? "");
    while (take(","));
    if (!take(")")) expected('"," or ")"');
    return values;
  }

  function term(): Requirement {
    const negated = take("!");
    const key = word() ?? expected("a label key");
    if (negated) return { key, operator: "!", values: [] };
    if (position === tokens.length || tokens[position] === ",")
      return { key, operator: "exists", values: [] };
    const operator = operators.get(tokens[position]) ?? expected("=, ==, !=, in, notin, > or <");
    position++;
    return { key, operator, values: operator === "in" || operator === "notin" ? set() : [word() ?? ""] };
  }

  const requirements: Requirement[] = [];
  while (position < tokens.length) {
    if (requirements.length > 0 && !take(",")) expected('"," or the end');
    const requirement = term();
    const problem = requirementProblem(requirement);
    if (problem) fail(problem.message);
    requirements.push(requirement);
  }
  return requirements;
}
