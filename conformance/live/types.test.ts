import { generateTypes } from "@kubeloom/api/codegen";
import { CustomResourceDefinition } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { startControlPlane } from "@kubeloom/testing";
import { expect, test } from "vitest";
import { compileErrors } from "../../test/compile.ts";
import { upstreamCrds } from "./upstream-files.ts";

const crds = upstreamCrds();

test("the types for each of upstream's CRDs compile, alone and together", () => {
  const alone = crds.map((crd) => [`${crd.metadata.name}.ts`, generateTypes([crd])]);
  expect(compileErrors({ ...Object.fromEntries(alone), "all.ts": generateTypes(crds) })).toEqual([]);
});

test("a cluster gives the same types as the files", async () => {
  await using plane = await startControlPlane({ crds });
  using client = await connect(plane);
  // The server sorts each schema's properties.
  const lines = (text) => text.split("\n").sort().join("\n");
  expect(lines(generateTypes(await client.list(CustomResourceDefinition)))).toBe(lines(generateTypes(crds)));
});
