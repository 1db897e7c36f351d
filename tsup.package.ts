import { readFileSync } from "node:fs";
import { defineConfig } from "tsup";

interface PackageJson {
  exports?: Record<string, unknown>;
  bin?: Record<string, string>;
}

// Every package builds with this file: subpath `./x` comes from `src/x.ts`, and a command from `src/bin.ts`.
const { exports = {}, bin } = JSON.parse(readFileSync("package.json", "utf8")) as PackageJson;
const modules = Object.keys(exports)
  .filter((subpath) => subpath !== "./package.json")
  .map((subpath) => `src/${subpath === "." ? "index" : subpath.slice(2)}.ts`);

export default defineConfig({
  entry: bin ? ["src/bin.ts"] : modules,
  // It has no paths, which would bundle siblings in, and no files, which siblings may be rewriting.
  tsconfig: "../../tsconfig.build.json",
  format: "esm",
  target: "node20",
  removeNodeProtocol: false,
  clean: true,
  dts: !bin && {
    // Inlined, so that users get these types without installing their packages.
    resolve: [/^@kubernetes\/client-node\/dist\//, "@standard-schema/spec", /^\.\.?\//],
    compilerOptions: { ignoreDeprecations: "6.0" },
  },
});
