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

const Tree = z.object({
  get children() {
    return z.array(Tree);
  },
});

test.for([
  [z.union([z.boolean(), z.object({})]), "spec.field: a CRD cannot express a union"],
  [z.tuple([z.string(), z.boolean()]), "spec.field[]: a CRD cannot express a union or tuple"],
  [z.record(z.string(), z.date()), "spec.field.*: a CRD cannot express this type (Date"],
  [Tree, "spec.field.children[]: a CRD cannot express a schema that contains itself"],
  [z.string().regex(/^(?!kube-)/), "spec.field: a CRD cannot express a pattern with look-around"],
  [z.object({ a: z.string() }).catchall(z.int()), "spec.field: a CRD cannot express an object with both"],
])("schema %# is refused with its path", ([field, message]) => {
  expect(() => crdOf(z.object({ spec: z.object({ field }) }))).toThrow(message);
});

test("a choice of versions serves each and stores the first", () => {
  expect(toCrd(Workload).spec.versions).toMatchObject([
    { name: "v1beta2", storage: true },
    { name: "v1beta1", storage: false },
  ]);
});
