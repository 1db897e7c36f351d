import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

type Ranges = Readonly<Record<string, string>>;

export interface PackageJson {
  readonly name: string;
  readonly version: string;
  readonly exports?: Readonly<Record<string, unknown>>;
  readonly dependencies?: Ranges;
  readonly peerDependencies?: Ranges;
  readonly peerDependenciesMeta?: Readonly<Record<string, { readonly optional?: boolean }>>;
}

export interface Package extends PackageJson {
  readonly folder: string;
}

export const root = path.resolve(import.meta.dirname, "..");

export function readPackage(folder: string): Package {
  return { ...(JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8")) as PackageJson), folder };
}

/** The packages that are published. */
export const packages = ["packages", "apps"].flatMap((parent) =>
  readdirSync(path.join(root, parent)).map((name) => readPackage(path.join(root, parent, name))),
);

/** Those whose root entry needs neither the client nor the runtime. */
export const domainPackages = ["indexers", "placement", "node-manager", "inventory"].map(
  (name) => `@kubeloom/${name}`,
);

/** The package that an import names, such as `@kubeloom/api` for `@kubeloom/api/core`. */
export function packageOf(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** The source files of a package's exports, or of its command if it has none. */
export function entriesOf({ folder, exports = { bin: "" } }: Package): string[] {
  return Object.keys(exports)
    .filter((subpath) => subpath !== "./package.json")
    .map((subpath) => path.join(folder, "src", `${subpath === "." ? "index" : subpath}.ts`));
}
