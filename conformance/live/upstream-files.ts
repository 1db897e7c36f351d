import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { KubeObject } from "@kubeloom/api";
import type { CustomResourceDefinition } from "@kubeloom/api/core";
import { parseObjects } from "../../apps/cli/src/testing.ts";
import { upstreamFolder } from "../upstream.ts";

/** The objects in those of upstream's files whose names match, with the file that each came from. */
export function upstreamObjects(
  folder: "crds" | "examples",
  names = /./,
): { file: string; object: KubeObject }[] {
  const root = upstreamFolder(folder);
  const files = readdirSync(root).filter((file) => file.endsWith(".yaml") && names.test(file));
  if (files.length === 0) throw new Error(`${root} has no file that matches ${names}`);
  return files.flatMap((file) =>
    parseObjects(readFileSync(path.join(root, file), "utf8"), file).map(({ value }) => ({
      file,
      // The server that it is sent to checks the rest.
      object: value as unknown as KubeObject,
    })),
  );
}

export function upstreamCrds(names?: RegExp): CustomResourceDefinition[] {
  return upstreamObjects("crds", names).map(({ object }) => object as CustomResourceDefinition);
}
