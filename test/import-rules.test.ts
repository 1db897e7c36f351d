import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { domainPackages, entriesOf, packageOf, packages, readPackage, root } from "../scripts/workspace.ts";

const clientNode = "@kubernetes/client-node";
const scoped = (...names) => names.map((name) => `@kubeloom/${name}`);

/** What each library's source may import of ours, and of client-node. The apps may import anything. */
const allowed = {
  // Types only, which the build inlines.
  "@kubeloom/api": [clientNode],
  "@kubeloom/indexers": scoped("api"),
  "@kubeloom/placement": scoped("api", "indexers", "runtime"),
  "@kubeloom/node-manager": scoped("api"),
  "@kubeloom/inventory": scoped("api"),
  "@kubeloom/client": [...scoped("api"), clientNode],
  "@kubeloom/runtime": scoped("api", "indexers"),
  "@kubeloom/testing": scoped("api"),
};

/** The packages that an entry imports, itself or through its own files. */
function importsFrom(entry) {
  const files = new Set([entry]);
  const imported = new Set();
  for (const file of files) {
    for (const { fileName } of ts.preProcessFile(readFileSync(file, "utf8")).importedFiles) {
      if (fileName.startsWith(".")) files.add(path.resolve(path.dirname(file), fileName));
      else imported.add(packageOf(fileName));
    }
  }
  return [...imported];
}

const isRuled = (name) => name.startsWith("@kubeloom/") || name === clientNode;

test.for(packages.filter(({ folder }) => path.basename(path.dirname(folder)) === "packages"))(
  "$name imports only what it may",
  (each) => {
    const imported = entriesOf(each).flatMap(importsFrom).filter(isRuled);
    expect(allowed[each.name]).toEqual(expect.arrayContaining(imported));
    expect(Object.keys(each.dependencies ?? {}).filter(isRuled)).toEqual([]);
  },
);

test.for(packages.filter(({ name }) => domainPackages.includes(name)))(
  "only /controller of $name needs the runtime",
  (each) => {
    const entries = entriesOf(each).filter((entry) => path.basename(entry) !== "controller.ts");
    expect(entries.flatMap(importsFrom)).not.toContain("@kubeloom/runtime");
  },
);

test("the built api imports nothing", () => {
  const dist = path.join(root, "packages/api/dist");
  const specifiers = readdirSync(dist).flatMap(
    (file) => ts.preProcessFile(readFileSync(path.join(dist, file), "utf8")).importedFiles,
  );
  expect(specifiers.map(({ fileName }) => fileName).filter((name) => !name.startsWith("./"))).toEqual([]);
});

test("the root package, which a git install bundles into, has every package's dependencies", () => {
  const catalog = readFileSync(path.join(root, "pnpm-workspace.yaml"), "utf8").replaceAll('"', "");
  const needed = packages
    .flatMap(({ dependencies = {} }) => Object.entries(dependencies))
    .filter(([name]) => !name.startsWith("@kubeloom/"))
    .map(([name, range]) => [
      name,
      range === "catalog:" ? catalog.split(` ${name}: `)[1].split("\n")[0] : range,
    ]);
  expect(readPackage(root).dependencies).toEqual(Object.fromEntries(needed));
});
