// Packs every package and uses the tarballs as a user would. Run `pnpm run build` first.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { messageOf } from "@kubeloom/api";
import { startControlPlane } from "@kubeloom/testing";
import ts from "typescript";
import { codeBlocks } from "../markdown.ts";
import { domainPackages, type Package, packageOf, packages, root } from "../workspace.ts";
import { run, Scratch } from "./scratch.ts";

using scratch = new Scratch();
await using plane = await startControlPlane();
const env = { KUBECONFIG: plane.kubeconfig };
const tool = (name: string) => path.join(root, "node_modules/.bin", name);
const tarballOf = ({ name, version }: Package) =>
  path.join(scratch.folder, `${name.slice(1).replace("/", "-")}-${version}.tgz`);

/** What to hand to `npm install` for these packages: ours as tarballs, with all that they require of ours. */
function installArguments(names: readonly string[]): string[] {
  const wanted = new Set(names);
  const result = [];
  for (const name of wanted) {
    const ours = packages.find((each) => each.name === name);
    // Left to itself, npm would take client-node 2, which needs a newer Node.
    if (!ours) result.push(name === "@kubernetes/client-node" ? `${name}@1` : name);
    if (!ours) continue;
    result.push(tarballOf(ours));
    for (const peer in ours.peerDependencies)
      if (!ours.peerDependenciesMeta?.[peer]?.optional) wanted.add(peer);
    for (const dependency in ours.dependencies)
      if (dependency.startsWith("@kubeloom/")) wanted.add(dependency);
  }
  return result;
}

async function checkTarball(each: Package): Promise<void> {
  const files = await run(root, ["tar", "-tzf", tarballOf(each)]);
  for (const file of ["LICENSE", "README.md"])
    assert.ok(files.includes(`package/${file}`), `it has no ${file}`);
  await run(root, [tool("publint"), "run", "--strict", tarballOf(each)]);
  if (each.exports) await run(root, [tool("attw"), "--profile", "esm-only", tarballOf(each)]);
}

async function checkExample(each: Package): Promise<void> {
  const [example] = codeBlocks(path.join(each.folder, "README.md"), "ts");
  assert.ok(example, "its README has no example");
  const isDomain = domainPackages.includes(each.name);
  const imported = ts.preProcessFile(example.code).importedFiles.map(({ fileName }) => packageOf(fileName));
  const extras = isDomain ? [] : imported.filter((name) => !name.startsWith("node:"));
  const folder = scratch.project(each.name, { "example.ts": example.code });
  await run(folder, ["npm", "install", ...installArguments([each.name, ...extras])]);

  const hasClientNode = existsSync(path.join(folder, "node_modules/@kubernetes/client-node"));
  assert.ok(!(isDomain && hasClientNode), "it brings in client-node");
  const types = ["--types", "node", "--typeRoots", path.join(root, "node_modules/@types")];
  // Our own declarations are checked too, wherever client-node's do not come with them.
  const flags = [
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--skipLibCheck",
    String(hasClientNode),
  ];
  await run(folder, [tool("tsc"), "example.ts", ...flags, ...types]);
  await run(folder, ["node", "example.js"], env);
  for (const subpath in each.exports) {
    await run(folder, [
      "node",
      "--input-type=commonjs",
      "-e",
      "require(process.argv[1])",
      path.posix.join(each.name, subpath),
    ]);
  }
}

async function checkDemo(name: string, installed: readonly string[]): Promise<void> {
  const folder = scratch.project(name);
  await run(folder, ["npm", "install", ...installed]);
  assert.match(await run(folder, ["node_modules/.bin/kubeloom", "demo"]), /shop\/checkout +dublin, ohio/);
}

/** Follows the tutorial: its `npm install` lines, its files and its test. */
async function checkTutorial(): Promise<void> {
  const page = path.join(root, "docs/first-operator.md");
  const files = codeBlocks(page, "ts").flatMap(({ file, code }) => (file ? [[file, code] as const] : []));
  const folder = scratch.project("tutorial", Object.fromEntries(files));
  const commands = codeBlocks(page, "sh").flatMap(({ code }) => code.trim().split("\n"));
  const names = commands
    .filter((line) => line.startsWith("npm install "))
    .flatMap((line) => line.split(" ").slice(2));
  await run(folder, ["npm", "install", ...installArguments(names.filter((name) => !name.startsWith("-")))]);
  assert.match(await run(folder, ["npx", "vitest", "run"], { NO_COLOR: "1" }), /1 passed/);
}

const checks: [string, () => Promise<void>][] = [
  ...packages.map((each): [string, () => Promise<void>] => [
    `${each.name}: the tarball`,
    () => checkTarball(each),
  ]),
  ...packages
    .filter(({ exports }) => exports)
    .map((each): [string, () => Promise<void>] => [
      `${each.name}: the README's example`,
      () => checkExample(each),
    ]),
  ["the demo, from tarballs", () => checkDemo("tarballs", installArguments(["@kubeloom/cli"]))],
  ["the demo, from the last commit by its git URL", () => checkDemo("git", [`git+file://${root}`])],
  ["the tutorial", checkTutorial],
];

for (const { folder } of packages) {
  await run(folder, ["pnpm", "pack", "--config.ignore-scripts=true", "--pack-destination", scratch.folder]);
}
for (const [name, check] of checks.filter(([title]) => title.includes(process.argv[2] ?? ""))) {
  try {
    await check();
    console.log(`ok      ${name}`);
  } catch (error) {
    console.log(`FAILED  ${name}\n${messageOf(error)}`);
    process.exitCode = 1;
  }
}
