import { expect, test } from "vitest";
import { z } from "zod";
import { defineResource, toCrd, typed } from "./index.ts";
import { Workload } from "./kueue.ts";

const crdOf = (schema) =>
  toCrd(
    defineResource({
      apiVersion: "example.com/v1",
      kind: "Fleet",
      plural: "fleets",
      scope: "Cluster",
      schema,
    }),
  );

test("a type alone gives a CRD that keeps every field", () => {
  expect(crdOf(typed()).spec.versions[0].schema.openAPIV3Schema).toEqual({
    type: "object",
    "x-kubernetes-preserve-unknown-fields": true,
  });
});

test("a union is refused with its path", () => {
  const schema = z.object({ spec: z.object({ size: z.union([z.boolean(), z.object({})]) }) });
  expect(() => crdOf(schema)).toThrow("spec.size: a CRD cannot express a union");
});

test("a choice of versions serves each and stores the first", () => {
  expect(toCrd(Workload).spec.versions).toMatchObject([
    { name: "v1beta2", storage: true },
    { name: "v1beta1", storage: false },
  ]);
});
