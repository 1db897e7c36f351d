import { createRequire } from "node:module";
import type * as Cel from "@bufbuild/cel";
import type * as CelExtensions from "@bufbuild/cel/ext";
import type parseVersion from "semver/functions/parse.js";
import { lazy } from "../engine/lazy.ts";

export type Expr = NonNullable<ReturnType<typeof Cel.parse>["expr"]>;

type Library = typeof Cel & typeof CelExtensions & { readonly parseVersion: typeof parseVersion };

/**
 * The CEL library is slow to load and most placements have no expression, so the first one loads it.
 * `require` does that without making every decision asynchronous.
 */
export const library: () => Library = lazy(() => {
  const require = createRequire(import.meta.url);
  // `require` is untyped; these are the types of the same modules.
  return {
    ...(require("@bufbuild/cel") as typeof Cel),
    ...(require("@bufbuild/cel/ext") as typeof CelExtensions),
    parseVersion: require("semver/functions/parse.js") as typeof parseVersion,
  };
});
