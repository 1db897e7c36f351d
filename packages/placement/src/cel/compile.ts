import { messageOf } from "@kubeloom/api";
import type { AddOnPlacementScore, ManagedCluster } from "@kubeloom/api/ocm";
import { lazy, perObject } from "../engine/lazy.ts";
import { costLimit, loopFunctions, meter, metered, meterLoops } from "./cost.ts";
import { flatConcatenation, listFunctions, valueFunctions } from "./functions.ts";
import { library } from "./library.ts";
import { checkNames, nodesOf } from "./syntax.ts";
import { fromJson } from "./values.ts";

/** Finds the cluster's AddOnPlacementScore of a name. */
export type ScoreLookup = (name: string) => AddOnPlacementScore | undefined;

export interface Expression {
  readonly usesScores: boolean;
  /** `failure` completes the sentence "the expression …", and is absent if it gave true. */
  evaluate(cluster: ManagedCluster, scores: ScoreLookup): { failure: string | undefined; cost: number };
}

const longestExpression = 100_000;
/** That of the evaluation under way. */
let currentScores: ScoreLookup | undefined;

const environment = lazy(() => {
  const { celEnv, celMethod, CelScalar, mapType, strings } = library();
  const { DYN, STRING } = CelScalar;
  const scores = celMethod("scores", mapType(DYN, DYN), [STRING], DYN, (name) => {
    const object = currentScores?.(name);
    if (!object) throw new Error(`the cluster has no AddOnPlacementScore ${name}`);
    return fromJson(object.status?.scores ?? [], "int");
  });
  const { funcs } = celEnv({
    funcs: [...strings, ...valueFunctions(), ...listFunctions(), flatConcatenation(), scores],
  });
  return celEnv({ funcs: [...[...funcs].map(metered), ...loopFunctions()] });
});

/** The object as OCM shows it to CEL: `spec` and `status` are always there, and quantities are strings. */
const variablesOf = perObject(({ spec = {}, status = {}, ...rest }: ManagedCluster) => {
  const asText = (amounts: typeof status.capacity) =>
    amounts && Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, String(amount)]));
  const amounts = { allocatable: asText(status.allocatable), capacity: asText(status.capacity) };
  return {
    managedCluster: fromJson({ ...rest, spec, status: { version: {}, ...status, ...amounts } }, "int"),
  };
});

/** @throws Error if the text does not parse, or names a variable or function that we do not have. */
export function compileExpression(text: string): Expression {
  if (text.length > longestExpression) throw new Error(`it is longer than ${longestExpression} characters`);
  const { isCelError, parse, plan } = library();
  const { expr } = parse(text);
  if (!expr) throw new Error("it is empty");
  checkNames(expr, environment(), ["managedCluster"]);
  const nodes = nodesOf(expr);
  meterLoops(expr);
  const run = plan(environment(), expr);

  function failureOf(result: ReturnType<typeof run>): string | undefined {
    // First, because `||` and `exists` can swallow the error that ended a loop.
    if (meter.spent > costLimit) return `costs more than ${costLimit}`;
    if (isCelError(result)) return `fails (${messageOf(result)})`;
    if (typeof result !== "boolean") return "gives no boolean";
    return result ? undefined : "is false";
  }

  return {
    usesScores: nodes.some(
      ({ exprKind }) => exprKind.case === "callExpr" && exprKind.value.function === "scores",
    ),
    evaluate(cluster, scores) {
      meter.spent = nodes.length;
      currentScores = scores;
      const failure = failureOf(run(variablesOf(cluster)));
      currentScores = undefined;
      return { failure, cost: meter.spent };
    },
  };
}
