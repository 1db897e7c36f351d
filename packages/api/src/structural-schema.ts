import { assertValid, type FieldProblem } from "./errors.ts";
import { isRecord } from "./object.ts";

type Json = Record<string, unknown>;

const preserve = "x-kubernetes-preserve-unknown-fields";

/** Rewrites an OpenAPI 3.0 schema into the structural subset that a CRD allows. */
export function structuralSchema(root: Json, subject: string): Json {
  const problems: FieldProblem[] = [];

  function convert(node: Json, field: string): Json {
    const { properties, additionalProperties, items, $schema: _, ...result } = node;
    const at = (name: string) => (field ? `${field}.${name}` : name);
    if ("anyOf" in node || "oneOf" in node) problems.push({ field, message: "a CRD cannot express a union" });
    if ("$ref" in node)
      problems.push({ field, message: "a CRD cannot express a recursive or shared schema" });
    if (!node.type && !node["x-kubernetes-int-or-string"]) result[preserve] = true;
    if (isRecord(items)) result.items = convert(items, `${field}[]`);
    if (isRecord(properties)) {
      result.properties = Object.fromEntries(
        Object.entries(properties).map(([name, child]) => [
          name,
          convert(isRecord(child) ? child : {}, at(name)),
        ]),
      );
      // A CRD cannot have both keywords: it prunes unknown fields, unless told to keep them.
      if (additionalProperties) result[preserve] = true;
    } else if (isRecord(additionalProperties)) {
      result.additionalProperties = convert(additionalProperties, at("*"));
    }
    return result;
  }

  const schema = convert(root, "");
  assertValid(subject, problems);
  return schema;
}
