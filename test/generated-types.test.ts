import { toCrd } from "@kubeloom/api";
import { generateTypes } from "@kubeloom/api/codegen";
import { Workload } from "@kubeloom/api/kueue";
import ts from "typescript";
import { expect, test } from "vitest";
import { compileErrors } from "./compile.ts";

function crd(group, kind, spec, description) {
  const openAPIV3Schema = { type: "object", description, properties: { spec }, required: ["spec"] };
  const versions = [
    { name: "v1", served: true, schema: { openAPIV3Schema } },
    { name: "v0", served: false },
  ];
  return {
    metadata: { name: `things.${group}` },
    spec: { group, scope: "Cluster", names: { kind, plural: "things" }, versions },
  };
}

const hostile = '*/ throw 1; /* "`${x}`\\\u2028\u001b[2J\n@ts-expect-error';
const generated = generateTypes([
  toCrd(Workload),
  crd("a.example.com", "Thing", {
    type: "object",
    required: ["tier"],
    properties: {
      tier: { type: "string", enum: ["gold", "tin"] },
      ports: { type: "array", items: { "x-kubernetes-int-or-string": true } },
      weights: { type: "object", additionalProperties: { type: "integer", nullable: true } },
    },
  }),
  crd("b.example.com", "Thing", { type: "string" }),
  crd(
    "c.example.com",
    "class",
    { type: "object", properties: { [hostile]: { enum: [hostile], description: "@ts-expect-error" } } },
    hostile,
  ),
  crd("d.example.com", hostile, {}),
]);

test("the generated types say what the CRDs do", () => {
  const use = `
    import type { Client } from "@kubeloom/api";
    import { AExampleComThing, BExampleComThing, type Class, Workload } from "./generated.ts";
    declare const client: Client;
    await client.create(AExampleComThing, { metadata: {}, spec: { tier: "tin", ports: [80, "http"], weights: { a: null } } });
    // @ts-expect-error
    await client.create(AExampleComThing, { metadata: {}, spec: { tier: "lead" } });
    // @ts-expect-error
    await client.create(BExampleComThing, { metadata: {} });
    const [workload] = await client.list(Workload, { namespace: "a" });
    const queue: string | undefined = workload?.spec?.queueName;
    const spec: Class["spec"] = { ${JSON.stringify(hostile)}: ${JSON.stringify(hostile)} };`;
  expect(compileErrors({ "generated.ts": generated, "use.ts": use })).toEqual([]);
  expect(generated).toContain("api.firstServed([WorkloadV1beta2, WorkloadV1beta1])");
  expect(generated).not.toContain("/v0");
});

test("text from a CRD stays text", () => {
  const { statements } = ts.createSourceFile("generated.ts", generated, ts.ScriptTarget.Latest);
  const kinds = [ts.isImportDeclaration, ts.isTypeAliasDeclaration, ts.isVariableStatement];
  expect(statements.filter((statement) => !kinds.some((is) => is(statement)))).toEqual([]);
  expect(generated.replaceAll("\n", "")).not.toMatch(/\p{Cc}|\u2028/u);
});

test("a broken CRD is refused with its field", () => {
  const broken = crd("a.example.com", undefined, {});
  expect(() => generateTypes([broken])).toThrow(
    "things.a.example.com is invalid: spec.names.kind: is required",
  );
});
