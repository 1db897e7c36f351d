import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { CustomResourceDefinition } from "./core.ts";
import { messageOf, ValidationError } from "./errors.ts";
import { type ObjectOf, type Resource, resourceName } from "./resource.ts";
import { structuralSchema, unrepresentable } from "./structural-schema.ts";

function offersJsonSchema(schema: StandardSchemaV1): schema is StandardSchemaV1 & StandardJSONSchemaV1 {
  return "jsonSchema" in schema["~standard"];
}

function openApiSchema({ schema, kind }: Resource): object {
  if (!offersJsonSchema(schema)) return { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const subject = `the schema of ${kind}`;
  let json: Record<string, unknown>;
  try {
    // zod would throw at a Date or a BigInt without saying where it is.
    const libraryOptions = {
      unrepresentable: ({ message }: { message: string }) => ({ [unrepresentable]: message }),
    };
    json = schema["~standard"].jsonSchema.input({ target: "openapi-3.0", libraryOptions });
  } catch (error) {
    throw new ValidationError(subject, [{ field: "", message: messageOf(error) }]);
  }
  return structuralSchema(json, subject);
}

/**
 * The CustomResourceDefinition that serves a resource. A schema that offers Standard JSON Schema, as
 * zod 4 does, is enforced by the server; any other gives a stand-in that keeps all fields.
 * For a `firstServed` resource every version is served and the first is stored.
 * @throws ValidationError if a CRD cannot express the schema.
 */
export function toCrd(resource: Resource): ObjectOf<typeof CustomResourceDefinition> {
  const { group, kind, plural, scope, versions = [resource] } = resource;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: {
      name: resourceName(resource),
      // The server refuses CRDs in the Kubernetes project's own groups without this annotation.
      ...(/(^|\.)(k8s|kubernetes)\.io$/.test(group) && {
        annotations: { "api-approved.kubernetes.io": "unapproved, made from a descriptor" },
      }),
    },
    spec: {
      group,
      scope,
      names: { kind, plural, singular: kind.toLowerCase(), listKind: `${kind}List` },
      versions: versions.map((version, i) => ({
        name: version.version,
        served: true,
        storage: i === 0,
        ...(version.hasStatus && { subresources: { status: {} } }),
        ...(version.columns && { additionalPrinterColumns: version.columns }),
        schema: { openAPIV3Schema: openApiSchema(version) },
      })),
    },
  };
}
