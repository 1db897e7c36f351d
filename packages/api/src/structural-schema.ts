import { assertValid, type FieldProblem } from "./errors.ts";
import { isRecord } from "./object.ts";

type Json = Record<string, unknown>;

const preserve = "x-kubernetes-preserve-unknown-fields";
const intOrString = "x-kubernetes-int-or-string";

/** The keywords that a CRD takes as they are. Others, such as `readOnly`, only annotate, and it refuses them. */
const plainKeyword =
  /^(type|format|title|description|default|example|enum|nullable|required|pattern|multipleOf|uniqueItems|(min|max)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|x-kubernetes-.*)$/;

/** What Go's regular expressions, which the server uses, do not have. */
const beyondRe2 = /\(\?<?[=!]|\\[1-9]|\\k</;

/** The key under which a converter can leave word of a type that JSON Schema has no form for. */
export const unrepresentable = "x-kubeloom-unrepresentable";

const records = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/** The two unions that a CRD has a form for: constants of one type, and an integer or a string. */
function mergeUnion(branches: readonly Json[]): Json | undefined {
  const types = [...new Set(branches.map(({ type }) => String(type)))].sort();
  if (types.length === 1 && branches.every((branch) => Array.isArray(branch.enum))) {
    return { type: types[0], enum: branches.flatMap((branch) => branch.enum) };
  }
  if (branches.length !== 2 || types.join() !== "integer,string" || branches.some((branch) => branch.enum))
    return undefined;
  // The server applies each keyword only to values of its own type, so both branches' limits can stand together.
  const { type: _, format: _format, ...limits } = { ...branches[0], ...branches[1] };
  return { ...limits, [intOrString]: true };
}

/** The server's `enum` refuses null even if it lists it. Patterns and rules are not applied to null. */
function nullableEnum({ type, "x-kubernetes-validations": rules }: Json, listed: readonly unknown[]): Json {
  const values = listed.filter((value) => value !== null);
  if (type === "string") {
    const choices = values.map((value) => (value as string).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return { enum: undefined, pattern: `^(${choices.join("|")})$` };
  }
  const rule = `dyn(self) in ${JSON.stringify(values)}`;
  return { enum: undefined, "x-kubernetes-validations": [...records(rules), { rule }] };
}

/** Rewrites an OpenAPI 3.0 schema into the structural subset that a CRD allows. */
export function structuralSchema(root: Json, subject: string): Json {
  const problems: FieldProblem[] = [];
  const definitions = isRecord(root.definitions) ? root.definitions : {};

  function convert(source: Json, field: string, expanding: readonly unknown[]): Json {
    const refuse = (what: string) => {
      problems.push({ field, message: `a CRD cannot express ${what}` });
      return {};
    };
    const child = (value: unknown, path: string) => convert(isRecord(value) ? value : {}, path, expanding);
    const at = (name: string) => (field ? `${field}.${name}` : name);
    const { $ref, anyOf, oneOf, allOf, not, properties, additionalProperties, items, ...own } = source;

    if (typeof $ref === "string") {
      const target = definitions[$ref.replace("#/definitions/", "")];
      if (!isRecord(target) || expanding.includes($ref)) return refuse("a schema that contains itself");
      return convert({ ...target, ...own }, field, [...expanding, $ref]);
    }
    // OpenAPI 3.0 wraps a reference in `allOf` to put a default or a description beside it.
    const conjuncts = records(allOf);
    if (conjuncts.length === 1 && !own.type) return child({ ...conjuncts[0], ...own }, field);
    if (anyOf ?? oneOf) {
      const merged = mergeUnion(records(anyOf ?? oneOf));
      return merged
        ? child({ ...merged, ...own }, field)
        : refuse("a union or tuple: use an object with optional fields");
    }
    if (typeof own[unrepresentable] === "string") return refuse(`this type (${own[unrepresentable]})`);
    if (conjuncts.some(({ pattern }) => pattern === undefined)) return refuse("an intersection");
    if (not) return refuse("a negation");
    if (own.uniqueItems) return refuse('uniqueItems: use "x-kubernetes-list-type": "set"');
    if ([own, ...conjuncts].some(({ pattern }) => typeof pattern === "string" && beyondRe2.test(pattern))) {
      return refuse("a pattern with look-around or back-references");
    }

    const result = Object.fromEntries(Object.entries(own).filter(([keyword]) => plainKeyword.test(keyword)));
    if (conjuncts.length > 0) result.allOf = conjuncts.map(({ pattern }) => ({ pattern }));
    // Bounds that only restate JavaScript's safe integers would clutter `kubectl explain`.
    if (result.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
    if (result.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
    if (result.nullable && Array.isArray(result.enum))
      Object.assign(result, nullableEnum(result, result.enum));
    if (!result.type && !result[intOrString]) result[preserve] = true;
    if (result.type === "array") result.items = child(items, `${field}[]`);

    const anyValue =
      additionalProperties === true ||
      (isRecord(additionalProperties) && Object.keys(additionalProperties).length === 0);
    const named = Object.entries(isRecord(properties) ? properties : {});
    if (anyValue) result[preserve] = true;
    else if (isRecord(additionalProperties)) {
      if (named.length > 0) return refuse("an object with both named fields and typed other fields");
      result.additionalProperties = child(additionalProperties, at("*"));
    }
    if (named.length > 0)
      result.properties = Object.fromEntries(named.map(([name, value]) => [name, child(value, at(name))]));
    return result;
  }

  const schema = convert(root, "", []);
  if (schema.type !== "object") problems.push({ field: "", message: "must describe an object" });
  assertValid(subject, problems);
  return schema;
}
