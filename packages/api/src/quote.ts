const longestShown = 80;

/** Shows a value from outside in a message: escaped, and cut if it is long. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > longestShown ? `${text.slice(0, longestShown)}…` : text;
}

/** Says that a value is not text, and how YAML may have caused that. */
export function notTextProblem(value: unknown): string {
  const hint = typeof value === "object" && value !== null ? "" : " (in YAML, put it in quotes)";
  return `must be a string, not ${quote(value)}${hint}`;
}
