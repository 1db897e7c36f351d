import path from "node:path";
import type { KnipConfig } from "knip";
import { entriesOf, packages, readPackage, root } from "./scripts/workspace.ts";

const published = packages.map((each) => {
  const entry = [
    ...entriesOf(each).map((file) => path.relative(each.folder, file)),
    "src/**/*.{test,test-d}.ts",
  ];
  return [path.relative(root, each.folder), { entry }] as const;
});

export default {
  ignoreExportsUsedInFile: { interface: true, type: true },
  workspaces: {
    ...Object.fromEntries(published),
    ".": {
      entry: [
        "conformance/{vitest.config,suites/*,live/*.test}.ts",
        "scripts/soak/{run,replica}.ts",
        "tsup.package.ts",
      ],
      // The root's dependencies are the bundled CLI's, and the packaging check runs its tools by path.
      ignoreDependencies: [
        ...Object.keys(readPackage(root).dependencies ?? {}),
        "publint",
        "@arethetypeswrong/cli",
      ],
    },
    bench: { entry: ["src/workers/{ours,client-node}.ts"] },
  },
} satisfies KnipConfig;
