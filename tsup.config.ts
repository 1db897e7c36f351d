import { defineConfig } from "tsup";

// What an install from a git URL runs. npm knows nothing of the workspace there, so this bundles the
// CLI from the packages' sources, which it finds through the paths in tsconfig.json.
export default defineConfig({
  entry: ["apps/cli/src/bin.ts"],
  // Beside dist, so that the sample fleet is found in the same way.
  outDir: "apps/cli/bundle",
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
