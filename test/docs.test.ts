import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "../scripts/markdown.ts";
import { packages, root } from "../scripts/workspace.ts";
import { compileErrors } from "./compile.ts";

const pages = [root, path.join(root, "docs"), ...packages.map(({ folder }) => folder)].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".md") && name !== "CHANGELOG.md")
    .map((name) => path.relative(root, path.join(folder, name))),
);

test("every TypeScript example compiles", () => {
  const modules = pages.flatMap((page) =>
    codeBlocks(path.join(root, page), "ts").map(({ code, line, file }) => [
      `${page}-examples/${file ?? `line-${line}.ts`}`,
      code,
    ]),
  );
  expect(modules.length).toBeGreaterThan(packages.length);
  expect(compileErrors(Object.fromEntries(modules))).toEqual([]);
});

test.for(pages)("the links in %s lead somewhere", (page) => {
  const targets = [...readFileSync(path.join(root, page), "utf8").matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)];
  expect(
    targets
      .map(([, target]) => target)
      .filter((target) => !existsSync(path.join(root, path.dirname(page), target))),
  ).toEqual([]);
});
