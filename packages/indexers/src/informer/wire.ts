import { isRecord, type KubeObject, type Resource } from "@kubeloom/api";

interface ModelClass {
  readonly name: string;
  readonly attributeTypeMap?: readonly { readonly name: string; readonly baseName: string }[];
}

const wireNames = new WeakMap<ModelClass, ReadonlyMap<string, string>>();

function isModel(value: unknown): boolean {
  return isRecord(value) && Object.getPrototypeOf(value) !== Object.prototype;
}

/** Found through the prototype, as `constructor` is a legal key of a map. */
function classOf(value: object): ModelClass {
  // Any class fits: only those of models have the list of fields.
  return (Object.getPrototypeOf(value) as { constructor: ModelClass } | null)?.constructor ?? Object;
}

/** A model's class lists its fields' real names, such as `from` for `_from`. */
function wireNamesOf(model: object): ReadonlyMap<string, string> {
  const type = classOf(model);
  let names = wireNames.get(type);
  if (!names)
    wireNames.set(type, (names = new Map(type.attributeTypeMap?.map((each) => [each.name, each.baseName]))));
  return names;
}

function toJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Date) return value.toJSON()?.replace(".000Z", "Z");
  if (!isRecord(value)) return value;
  const names = wireNamesOf(value);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== undefined)
      .map(([name, field]) => [names.get(name) ?? name, toJson(field)]),
  );
}

/**
 * An informer's object as the server sent it. One from a watch already is, and is returned itself.
 * One from a list may be a class instance with `Date`s, renamed fields and no `kind`, and is then copied.
 */
export function toWire<T extends KubeObject>({ apiVersion, kind }: Resource<T>, object: object): T {
  const isPlain = !isModel(object) && !("metadata" in object && isModel(object.metadata));
  // JSON enters here: the caller checks its kind.
  const json = (isPlain ? object : toJson(object)) as T;
  if (json.kind && json.apiVersion) return json;
  // A model's class, such as `V1Pod` or `CoreV1Event`, still tells its kind.
  const modelKind = /V\d+(?:(?:alpha|beta)\d+)?(\w+)$/.exec(classOf(object).name)?.[1];
  return { ...json, apiVersion, kind: modelKind ?? kind };
}
