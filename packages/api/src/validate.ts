import type { StandardSchemaV1 } from "@standard-schema/spec";
import { assertValid, type FieldProblem } from "./errors.ts";
import { labelProblems, subdomainProblem } from "./labels.ts";
import { describeObject, type KubeObject } from "./object.ts";
import { quote } from "./quote.ts";
import type { Resource } from "./resource.ts";
import { boolean, list, map, object, schemaOf, string } from "./shape.ts";

const owner = object({ apiVersion: string, kind: string, name: string, uid: string, controller: boolean });
const envelope = schemaOf(
  object(
    {
      metadata: object(
        {
          name: string,
          namespace: string,
          annotations: map(string),
          finalizers: list(string),
          ownerReferences: list(owner),
        },
        "name",
      ),
    },
    "metadata",
  ),
);

function fieldOf({ path = [] }: StandardSchemaV1.Issue): string {
  return path
    .map((segment) => (typeof segment === "object" ? segment.key : segment))
    .map((key) => (typeof key === "string" && /^\w+$/.test(key) ? `.${key}` : `[${quote(key)}]`))
    .join("")
    .replace(/^\./, "");
}

function schemaProblems(schema: StandardSchemaV1, value: unknown): FieldProblem[] {
  const result = schema["~standard"].validate(value);
  if (result instanceof Promise) throw new TypeError("a resource's schema must not be asynchronous");
  return (result.issues ?? []).map((issue) => ({ field: fieldOf(issue), message: issue.message }));
}

/**
 * Checks an object that no server has checked, such as one from a file: its metadata, then its schema.
 * @throws ValidationError that names the object and each wrong field.
 */
export function validateObject<T extends KubeObject>(
  resource: Resource<T>,
  value: unknown,
): asserts value is T {
  assertValid(resource.kind, schemaProblems(envelope, value));
  // The envelope has just passed.
  const { apiVersion, kind: _, metadata, ...body } = value as KubeObject;
  const { schema } = resource.versions?.find((version) => version.apiVersion === apiVersion) ?? resource;
  // Built-in kinds have naming rules of their own; all custom kinds share this one.
  const custom = resource.group.includes(".") && !resource.group.endsWith(".k8s.io");
  const nameProblem = custom ? subdomainProblem(metadata.name) : undefined;
  assertValid(describeObject({ kind: resource.kind, metadata }), [
    ...(nameProblem ? [{ field: "metadata.name", message: nameProblem }] : []),
    ...labelProblems(metadata.labels, "metadata.labels"),
    ...schemaProblems(schema, body),
  ]);
}
