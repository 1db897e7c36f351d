import { randomUUID } from "node:crypto";
import { defineResource } from "@kubeloom/api";
import { CustomResourceDefinition } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { installCrds } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { z } from "zod";

const Address = z.object({ host: z.string() }).meta({ id: "Address" });
const spec = z
  .object({
    min: z.int().min(0).default(1),
    max: z.int().default(3),
    tier: z.enum(["gold", "tin"]).nullable().default("tin"),
    level: z.literal([1, 2]).nullable().optional(),
    mode: z.union([z.literal("a"), z.literal("b")]).optional(),
    surge: z.union([z.int().min(0), z.string().regex(/%$/)]).optional(),
    weights: z.record(z.string(), z.number().gt(0)).optional(),
    rollout: z.object({ paused: z.boolean().default(false) }).prefault({}),
    since: z.iso.datetime().optional(),
    zones: z.array(z.string().startsWith("eu").endsWith("a")).readonly().optional(),
    primary: Address.optional(),
    backup: Address.nullable().describe("The standby.").optional(),
    values: z.record(z.string(), z.unknown()).optional(),
    anything: z.unknown().optional(),
  })
  .meta({ "x-kubernetes-validations": [{ rule: "self.min <= self.max", message: "min is above max" }] });

const Fleet = defineResource({
  apiVersion: "own-kinds.example.com/v1",
  kind: "Fleet",
  plural: "fleets",
  scope: "Cluster",
  columns: [{ name: "Tier", type: "string", jsonPath: ".spec.tier" }],
  schema: z.object({ spec }),
});
await installCrds(inject("plane"), { resources: [Fleet] });
const client = await connect(inject("plane"));
const create = (fields) =>
  client.create(Fleet, { metadata: { name: randomUUID() }, spec: fields }, { fieldValidation: "Strict" });

test.for([
  {},
  { tier: null, level: null, backup: null },
  { mode: "b", level: 2, surge: 2, weights: { a: 0.5 }, zones: ["eu-1a"] },
  { surge: "25%", since: "2027-01-02T03:04:05Z", primary: { host: "a" } },
  { values: { a: { b: [1, null] } }, anything: [{ c: 1 }] },
])("the server stores %j as the schema parses it", async (fields) => {
  expect((await create(fields)).spec).toEqual(spec.parse(fields));
});

test.for([
  [{ min: 4 }, "min is above max"],
  [{ min: -1 }, "spec.min"],
  [{ tier: "lead" }, "spec.tier"],
  [{ level: 3 }, "spec.level"],
  [{ mode: "c" }, "spec.mode"],
  [{ surge: "25" }, "spec.surge"],
  [{ surge: -1 }, "spec.surge"],
  [{ weights: { a: 0 } }, "spec.weights.a"],
  [{ zones: ["eu-1b"] }, "spec.zones[0]"],
  [{ primary: {} }, "spec.primary.host"],
  [{ other: 1 }, "spec.other"],
])("the server refuses %j", async ([fields, message]) => {
  await expect(create(fields)).rejects.toThrow(message);
});

test("the server has the printer columns", async () => {
  const crd = await client.get(CustomResourceDefinition, { name: "fleets.own-kinds.example.com" });
  expect(crd.spec.versions[0].additionalPrinterColumns).toEqual(Fleet.columns);
});
