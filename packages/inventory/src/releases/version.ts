import type { SemVer } from "semver";
import parse from "semver/functions/parse.js";

export interface Version {
  /** As results give it: with a `v`. */
  readonly tag: string;
  /** As it was written, which is how its repository knows it. */
  readonly text: string;
  readonly major: number;
  readonly minor: number;
  readonly semver: SemVer;
}

/** Strict SemVer 2.0, with an optional `v`. */
export function parseVersion(text: string): Version | undefined {
  const semver = parse(text);
  if (!semver) return undefined;
  const { major, minor, version, build } = semver;
  return { tag: `v${version}${build.length > 0 ? `+${build.join(".")}` : ""}`, text, major, minor, semver };
}

export function compareVersions(a: Version, b: Version): number {
  return a.semver.compare(b.semver);
}

export function isStable({ semver }: Version): boolean {
  return semver.prerelease.length === 0;
}
