/** Something wrong with an inventory. Providers are given by instance name. */
export type InventoryProblem =
  | { readonly reason: "OverlappingCoreProviders"; readonly providers: readonly [string, string] }
  | { readonly reason: "NoCoreProvider"; readonly provider: string }
  | {
      readonly reason: "MultipleCoreProviders";
      readonly provider: string;
      readonly coreProviders: readonly string[];
    };

const namesShown = 5;

function listOf(names: readonly string[]): string {
  const rest = names.length - namesShown;
  return names.slice(0, namesShown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function describeProblem(problem: InventoryProblem): string {
  switch (problem.reason) {
    case "OverlappingCoreProviders":
      return `core providers ${problem.providers.join(" and ")} watch the same namespaces`;
    case "NoCoreProvider":
      return `no core provider watches the namespaces that ${problem.provider} does`;
    case "MultipleCoreProviders":
      return `${problem.provider} watches the namespaces of several core providers: ${listOf(problem.coreProviders)}`;
  }
}

export class InventoryError extends Error {
  override readonly name = "InventoryError";
  readonly reason: InventoryProblem["reason"];
  readonly problem: InventoryProblem;

  constructor(problem: InventoryProblem) {
    super(describeProblem(problem));
    this.reason = problem.reason;
    this.problem = problem;
  }
}

export function isInventoryError(error: unknown): error is InventoryError {
  return error instanceof Error && error.name === "InventoryError";
}
