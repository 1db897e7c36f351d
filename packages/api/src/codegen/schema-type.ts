import { isRecord } from "../object.ts";
import { docComment, literal, propertyName } from "./text.ts";

type Json = Record<string, unknown>;

function objectType(schema: Json, indent: string): string {
  const { properties, required, additionalProperties } = schema;
  const inner = `${indent}  `;
  const needed = new Set<unknown>(Array.isArray(required) ? required : []);
  const members = Object.entries(isRecord(properties) ? properties : {}).map(([name, field]) => {
    const comment = docComment(isRecord(field) && field.description, inner);
    return `${comment}${inner}${propertyName(name)}${needed.has(name) ? "" : "?"}: ${typeOf(field, inner)};\n`;
  });
  const open = schema["x-kubernetes-preserve-unknown-fields"] || schema["x-kubernetes-embedded-resource"];
  if (members.length === 0 || open || additionalProperties) {
    members.push(
      `${inner}[key: string]: ${members.length === 0 ? typeOf(additionalProperties, inner) : "unknown"};\n`,
    );
  }
  return `{\n${members.join("")}${indent}}`;
}

function alternatives(schema: unknown, indent: string): string[] {
  if (!isRecord(schema)) return ["unknown"];
  if (schema.nullable) return [...new Set([...alternatives({ ...schema, nullable: false }, indent), "null"])];
  if (Array.isArray(schema.enum) && schema.enum.length > 0) return schema.enum.map(literal);
  if (schema["x-kubernetes-int-or-string"]) return ["number", "string"];
  switch (schema.type) {
    case "string":
    case "boolean":
    case "number":
      return [schema.type];
    case "integer":
      return ["number"];
    case "object":
      return [objectType(schema, indent)];
    case "array": {
      const items = alternatives(schema.items, indent);
      return [items.length > 1 ? `(${items.join(" | ")})[]` : `${items[0]}[]`];
    }
    default:
      return ["unknown"];
  }
}

/** The TypeScript type of the values that a CRD's schema allows. It names no other type, so no kind can shadow one. */
export function typeOf(schema: unknown, indent = ""): string {
  return alternatives(schema, indent).join(" | ");
}
