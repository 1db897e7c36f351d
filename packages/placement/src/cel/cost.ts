import type { CelFunc, CelValue } from "@bufbuild/cel";
import { type Expr, library } from "./library.ts";
import { nodesOf } from "./syntax.ts";

/** The most that one expression may cost for one cluster, in about the units of Kubernetes. */
export const costLimit = 1_000_000;
const charactersPerUnit = 10;

/** Evaluation is synchronous, so one meter serves every expression. */
export const meter = { spent: 0 };

function charge(units: number): void {
  meter.spent += units;
  if (meter.spent > costLimit) throw new RangeError("the cost limit is exceeded");
}

function lengthOf(value: CelValue | undefined): number {
  if (typeof value === "string" || value instanceof Uint8Array) return value.length / charactersPerUnit;
  const { isCelList, isCelMap } = library();
  return isCelList(value) || isCelMap(value) ? value.size : 0;
}

/** Charges as it goes, so that a value which shares its parts many times over is never walked to the end. */
function chargeDeeply(value: CelValue | undefined): void {
  charge(lengthOf(value));
  if (typeof value !== "object") return;
  const { isCelList, isCelMap } = library();
  if (isCelList(value) || isCelMap(value)) for (const item of value.values()) chargeDeeply(item);
}

/** Functions that do not look inside a list or map. */
const shallow = new Set(["size", "scores", "dyn", "type"]);
/** Functions whose work or result can be as large as their first operand times their last. */
const multiplying = new Set(["replace", "join", "indexOf", "lastIndexOf"]);
/** Copying a list is far cheaper than reading it, and `map` and `filter` copy their result at every turn. */
const copiedItemsPerUnit = 100;
const timeZoneCost = 500;

/** An upper bound on the length of a regular expression with its counted repeats written out. */
function expandedLength(pattern: string): number {
  let [length, copies] = [pattern.length, 1];
  for (const [, group, count] of pattern.matchAll(/(\))?\{(?:\d+,)?(\d+),?\}/g)) {
    if (group) copies *= Math.max(Number(count), 1);
    else length += Number(count);
  }
  // RE2 refuses more.
  return length * Math.min(copies, 1000);
}

function chargeCall(name: string, operands: readonly CelValue[]): void {
  const [first, second] = operands;
  charge(1);
  if (shallow.has(name)) return charge(typeof first === "string" ? lengthOf(first) : 0);
  if (name === "_+_")
    return charge(lengthOf(first) / (library().isCelList(first) ? copiedItemsPerUnit : 1) + lengthOf(second));
  for (const operand of operands) chargeDeeply(operand);
  if (multiplying.has(name)) {
    const longest = Math.max(0, ...operands.slice(1).map(lengthOf));
    charge(lengthOf(first) * longest * charactersPerUnit);
  } else if (typeof second === "string") {
    // Each call compiles the pattern, or loads the zone of a timestamp's getter, anew.
    if (name === "matches") charge((1 + lengthOf(first)) * expandedLength(second));
    else if (name.startsWith("get")) charge(timeZoneCost);
  }
}

/** The same function, paid for before it runs. */
export function metered(func: CelFunc): CelFunc {
  const { celFunc, celMethod, isCelError } = library();
  function call(this: CelValue | undefined, ...args: CelValue[]): CelValue {
    chargeCall(func.name, this === undefined ? args : [this, ...args]);
    const result = func.call(0, this, args);
    if (result === undefined || isCelError(result)) throw result;
    return result;
  }
  return func.target
    ? celMethod(func.name, func.target, func.arguments, func.result, call)
    : celFunc(func.name, func.arguments, func.result, call);
}

/** What {@link meterLoops} calls. No expression can name them. */
export function loopFunctions(): CelFunc[] {
  const { celFunc, CelScalar } = library();
  const { DYN, DOUBLE } = CelScalar;
  return [
    celFunc("@range", [DYN], DYN, (range) => (charge(lengthOf(range)), range)),
    celFunc("@step", [DYN, DOUBLE], DYN, (condition, units) => (charge(units), condition)),
  ];
}

/** Rewrites each loop so that it pays for its range and for every turn, and ends when it cannot. */
export function meterLoops(root: Expr): void {
  const { parse } = library();
  function wrap(template: string, inner: Expr): Expr | undefined {
    const { expr } = parse(template);
    if (expr?.exprKind.case !== "callExpr") return undefined;
    const call = expr.exprKind.value;
    call.function = `@${call.function}`;
    call.args[0] = inner;
    return expr;
  }
  for (const { exprKind } of nodesOf(root)) {
    if (exprKind.case !== "comprehensionExpr") continue;
    const loop = exprKind.value;
    if (!loop.iterRange || !loop.loopCondition || !loop.loopStep) continue;
    loop.iterRange = wrap("range(0)", loop.iterRange);
    loop.loopCondition = wrap(`step(0, ${nodesOf(loop.loopStep).length}.0)`, loop.loopCondition);
  }
}
