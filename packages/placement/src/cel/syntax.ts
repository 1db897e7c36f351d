import type { CelEnv } from "@bufbuild/cel";
import type { Expr } from "./library.ts";

function childrenOf({ exprKind }: Expr): Expr[] {
  const present = (...children: (Expr | undefined)[]) => children.filter((child) => child !== undefined);
  switch (exprKind.case) {
    case "selectExpr":
      return present(exprKind.value.operand);
    case "callExpr":
      return present(exprKind.value.target, ...exprKind.value.args);
    case "listExpr":
      return exprKind.value.elements;
    case "structExpr":
      return exprKind.value.entries.flatMap(({ keyKind, value }) =>
        present(keyKind.case === "mapKey" ? keyKind.value : undefined, value),
      );
    case "comprehensionExpr": {
      const { iterRange, accuInit, loopCondition, loopStep, result } = exprKind.value;
      return present(iterRange, accuInit, loopCondition, loopStep, result);
    }
    default:
      return [];
  }
}

/** An expression and everything in it. */
export function nodesOf(root: Expr): Expr[] {
  const nodes = [root];
  for (const node of nodes) nodes.push(...childrenOf(node));
  return nodes;
}

const typeNames = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];
/** Operators that the evaluator carries out itself, and so are not among its functions. */
const builtIn = new Set(["_[_]", "_?_:_", "_&&_", "_||_", "@not_strictly_false"]);

/**
 * Finds names that mean nothing. The evaluator would fail on them only when it runs, and that would look
 * like a cluster that does not match.
 * @throws Error that names the first.
 */
export function checkNames(root: Expr, env: CelEnv, variables: readonly string[]): void {
  const exists = (name: string, isMethod: boolean, arity: number) =>
    [...(env.funcs.find(name) ?? [])].some(
      (overload) => (overload.target !== undefined) === isMethod && overload.arguments.length === arity,
    );

  function visit(expr: Expr, scope: readonly string[]): void {
    const { exprKind } = expr;
    let children = childrenOf(expr);
    if (exprKind.case === "identExpr" && !scope.includes(exprKind.value.name)) {
      throw new Error(`there is no variable ${exprKind.value.name}`);
    }
    if (exprKind.case === "structExpr" && exprKind.value.messageName) {
      throw new Error(`there is no type ${exprKind.value.messageName}`);
    }
    if (exprKind.case === "callExpr" && !builtIn.has(exprKind.value.function)) {
      const { function: name, target, args } = exprKind.value;
      const prefix = target?.exprKind.case === "identExpr" ? target.exprKind.value.name : undefined;
      const qualified = prefix !== undefined && !scope.includes(prefix);
      const called = qualified ? `${prefix}.${name}` : name;
      if (!exists(called, target !== undefined && !qualified, args.length)) {
        throw new Error(`function ${called} with ${args.length} argument(s) is not supported`);
      }
      if (qualified) children = args;
    }
    const loop = exprKind.case === "comprehensionExpr" ? exprKind.value : undefined;
    for (const child of children) {
      visit(child, loop && child !== loop.iterRange ? [...scope, loop.iterVar, loop.accuVar] : scope);
    }
  }
  visit(root, [...variables, ...typeNames]);
}
