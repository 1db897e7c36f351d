import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { isRecord } from "./object.ts";
import { notTextProblem, quote } from "./quote.ts";

/**
 * The fields of another project's kind that we read. One shape gives the type, the check for objects
 * from files, and the stand-in CRD; fields that it does not mention are always kept.
 */
export interface Shape<T> {
  readonly json: JsonShape;
  readonly "~type"?: T;
}

interface JsonShape {
  readonly type?: "string" | "integer" | "boolean" | "array" | "object";
  readonly items?: JsonShape;
  readonly properties?: Readonly<Record<string, JsonShape>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: JsonShape;
  readonly "x-kubernetes-int-or-string"?: true;
  readonly "x-kubernetes-preserve-unknown-fields"?: true;
}

type Fields = Record<string, Shape<unknown>>;
type TypeOf<S> = S extends Shape<infer T> ? T : never;
type Flat<T> = { [K in keyof T]: T[K] } & {};
type ObjectType<F extends Fields, Required extends keyof F> = Flat<
  { [K in Required]: TypeOf<F[K]> } & { [K in Exclude<keyof F, Required>]?: TypeOf<F[K]> }
>;

export const string: Shape<string> = { json: { type: "string" } };
export const integer: Shape<number> = { json: { type: "integer" } };
export const boolean: Shape<boolean> = { json: { type: "boolean" } };
export const intOrString: Shape<string | number> = { json: { "x-kubernetes-int-or-string": true } };

export function list<T>(item: Shape<T>): Shape<T[]> {
  return { json: { type: "array", items: item.json } };
}

export function map<T>(value: Shape<T>): Shape<Record<string, T>> {
  return { json: { type: "object", additionalProperties: value.json } };
}

/** An object whose fields are optional unless named in `required`. */
export function object<F extends Fields, Required extends keyof F & string = never>(
  fields: F,
  ...required: Required[]
): Shape<ObjectType<F, NoInfer<Required>>> {
  const properties = Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.json]));
  const json = { type: "object", properties, "x-kubernetes-preserve-unknown-fields": true } as const;
  return { json: required.length > 0 ? { ...json, required } : json };
}

function mismatch({ type }: JsonShape, value: unknown): string | undefined {
  const unless = (fits: boolean, what: string) => (fits ? undefined : `must be ${what}, not ${quote(value)}`);
  switch (type) {
    case "string":
      return typeof value === "string" ? undefined : notTextProblem(value);
    case "integer":
      return unless(Number.isInteger(value), "an integer");
    case "boolean":
      return unless(typeof value === "boolean", "true or false");
    case "array":
      return unless(Array.isArray(value), "a list");
    case "object":
      return unless(isRecord(value), "an object");
    case undefined:
      return unless(typeof value === "string" || Number.isInteger(value), "an integer or a string");
  }
}

function issuesOf(root: JsonShape, rootValue: unknown): StandardSchemaV1.Issue[] {
  const issues: StandardSchemaV1.Issue[] = [];
  const path: PropertyKey[] = [];
  function visitField(key: PropertyKey, shape: JsonShape, value: unknown): void {
    path.push(key);
    visit(shape, value);
    path.pop();
  }
  function visit(shape: JsonShape, value: unknown): void {
    const message = mismatch(shape, value);
    const { items, properties = {}, additionalProperties, required = [] } = shape;
    if (message) issues.push({ path: [...path], message });
    else if (items && Array.isArray(value)) value.forEach((item, i) => visitField(i, items, item));
    else if (isRecord(value)) {
      for (const key of required) {
        if (value[key] === undefined) issues.push({ path: [...path, key], message: "is required" });
      }
      for (const key in value) {
        const field = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
        if (field && value[key] !== undefined) visitField(key, field, value[key]);
      }
    }
  }
  visit(root, rootValue);
  return issues;
}

/** The shape as a Standard Schema that also offers its JSON Schema. */
export function schemaOf<T>({ json }: Shape<T>): StandardSchemaV1<T> {
  const toJson = () => ({ ...json });
  const standard: StandardSchemaV1.Props<T> & StandardJSONSchemaV1.Props<T> = {
    version: 1,
    vendor: "kubeloom",
    jsonSchema: { input: toJson, output: toJson },
    validate(value) {
      const issues = issuesOf(json, value);
      // With no issues, the value has the shape that `T` was made from.
      return issues.length > 0 ? { issues } : { value: value as T };
    },
  };
  return { "~standard": standard };
}
