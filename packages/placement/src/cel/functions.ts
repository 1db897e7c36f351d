import type { CelFunc, CelList, CelMap, CelValue } from "@bufbuild/cel";
import { quantityToNanos } from "@kubeloom/api";
import { library } from "./library.ts";
import { fromJson } from "./values.ts";

// The library has no opaque types, so a quantity or version is a map with one of these keys. Equal ones are `==`.
const quantityKey = "@quantity";
const versionKey = "@semver";
const nanosPerUnit = 1_000_000_000n;

const succeeds = (attempt: () => unknown) => {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
};
const order = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);

const quantity = (nanos: bigint) => new Map([[quantityKey, nanos]]);

function nanosOf(value: CelMap | bigint): bigint {
  const nanos = typeof value === "bigint" ? value * nanosPerUnit : value.get(quantityKey);
  if (typeof nanos !== "bigint") throw new TypeError("expected a quantity");
  return nanos;
}

function asInteger(value: CelMap): bigint {
  const nanos = nanosOf(value);
  const whole = nanos / nanosPerUnit;
  if (nanos % nanosPerUnit !== 0n || BigInt.asIntN(64, whole) !== whole) {
    throw new RangeError("the quantity is not a 64-bit integer");
  }
  return whole;
}

/** Drops a leading `v` and leading zeros, and fills in a missing minor or patch number. */
function normalize(text: string): string {
  const [, major, minor = "0", patch = "0", rest = ""] =
    /^v?(\d+)(?:\.(\d+)(?:\.(\d+)(.*))?)?$/.exec(text) ?? [];
  return major === undefined ? text : `${BigInt(major)}.${BigInt(minor)}.${BigInt(patch)}${rest}`;
}

function parseVersion(text: CelValue | undefined) {
  // The semver package forgives a `v` and spaces. Kubernetes does not.
  const version = typeof text === "string" && /^\d\S*$/.test(text) ? library().parseVersion(text) : null;
  if (!version) throw new TypeError("expected a semantic version, such as 1.2.3");
  return version;
}

const semver = (text: string, normalized = false) =>
  new Map([[versionKey, parseVersion(normalized ? normalize(text) : text).version]]);
const versionOf = (value: CelMap) => parseVersion(value.get(versionKey));

function compare(a: CelMap, b: CelMap): number {
  return a.has(versionKey) ? versionOf(a).compare(versionOf(b)) : order(nanosOf(a), nanosOf(b));
}

/** The library's own copies the text for each match, which no cost that grows with the result would cover. */
function replace(this: string, old: string, replacement: string, limit = -1n): string {
  let left = limit < 0n ? Infinity : Number(limit);
  return this.replaceAll(old, (match) => (left-- > 0 ? replacement : match));
}

/** Kubernetes' quantity and semver libraries, OCM's `parseJSON`, and a linear `replace`. */
export function valueFunctions(): CelFunc[] {
  const { celFunc, celMethod, CelScalar, mapType } = library();
  const { BOOL, DYN, INT, STRING } = CelScalar;
  const MAP = mapType(DYN, DYN);
  const getter = (name: string, read: (value: CelMap) => CelValue) =>
    celMethod(name, MAP, [], DYN, function () {
      return read(this);
    });
  const comparison = (name: string, result: (sign: number) => boolean | bigint) =>
    celMethod(name, MAP, [MAP], DYN, function (other) {
      return result(compare(this, other));
    });
  const arithmetic = (name: string, sign: bigint) =>
    [MAP, INT].map((operand) =>
      celMethod(name, MAP, [operand], MAP, function (other) {
        return quantity(nanosOf(this) + sign * nanosOf(other));
      }),
    );

  return [
    celMethod("parseJSON", STRING, [], DYN, function () {
      return fromJson(JSON.parse(this), "double");
    }),
    celMethod("replace", STRING, [STRING, STRING], STRING, replace),
    celMethod("replace", STRING, [STRING, STRING, INT], STRING, replace),
    celFunc("quantity", [STRING], MAP, (text) => quantity(quantityToNanos(text))),
    celFunc("isQuantity", [STRING], BOOL, (text) => succeeds(() => quantityToNanos(text))),
    celFunc("sign", [MAP], INT, (value) => BigInt(order(nanosOf(value), 0n))),
    getter("sign", (value) => BigInt(order(nanosOf(value), 0n))),
    getter("isInteger", (value) => succeeds(() => asInteger(value))),
    getter("asInteger", asInteger),
    getter("asApproximateFloat", (value) => Number(`${nanosOf(value)}e-9`)),
    ...arithmetic("add", 1n),
    ...arithmetic("sub", -1n),
    celFunc("semver", [STRING], MAP, semver),
    celFunc("semver", [STRING, BOOL], MAP, semver),
    celFunc("isSemver", [STRING], BOOL, (text) => succeeds(() => semver(text))),
    celFunc("isSemver", [STRING, BOOL], BOOL, (text, normalized) => succeeds(() => semver(text, normalized))),
    ...(["major", "minor", "patch"] as const).map((part) =>
      getter(part, (value) => BigInt(versionOf(value)[part])),
    ),
    comparison("compareTo", BigInt),
    comparison("isLessThan", (sign) => sign < 0),
    comparison("isGreaterThan", (sign) => sign > 0),
  ];
}

/** The library's own `+` nests its operands, so that the result of a long `map` is slow to read or overflows the stack. */
export function flatConcatenation(): CelFunc {
  const { celFunc, celList, CelScalar, listType } = library();
  const LIST = listType(CelScalar.DYN);
  const arrays = new WeakMap<CelList, CelValue[]>();
  const itemsOf = (list: CelList) => arrays.get(list) ?? [...list];
  return celFunc("_+_", [LIST, LIST], LIST, (left, right) => {
    const items = itemsOf(left).concat(itemsOf(right));
    const list = celList(items);
    arrays.set(list, items);
    return list;
  });
}

/** Kubernetes' list library. It works through CEL's own operators, so it takes every type that they take. */
export function listFunctions(): CelFunc[] {
  const { celEnv, celMethod, CelScalar, isCelError, listType } = library();
  const { DYN } = CelScalar;
  const { funcs } = celEnv();
  function apply(operator: string, a: CelValue, b: CelValue): CelValue {
    const result = funcs.find(operator)?.call(0, undefined, [a, b]);
    if (result === undefined || isCelError(result))
      throw result ?? new TypeError(`${operator} does not take these items`);
    return result;
  }
  const less = (a: CelValue, b: CelValue) => apply("_<_", a, b) === true;
  const method = (name: string, run: (items: CelValue[]) => CelValue) =>
    celMethod(name, listType(DYN), [], DYN, function (this: CelList) {
      return run([...this]);
    });
  const search = (name: string, find: "findIndex" | "findLastIndex") =>
    celMethod(name, listType(DYN), [DYN], DYN, function (this: CelList, wanted) {
      return BigInt([...this][find]((item) => apply("_==_", item, wanted) === true));
    });
  return [
    method("isSorted", (items) => items.every((item, i) => i === 0 || !less(item, items[i - 1] ?? null))),
    method("sum", (items) => (items.length > 0 ? items.reduce((sum, item) => apply("_+_", sum, item)) : 0n)),
    method("min", (items) => items.reduce((least, item) => (less(item, least) ? item : least))),
    method("max", (items) => items.reduce((most, item) => (less(most, item) ? item : most))),
    search("indexOf", "findIndex"),
    search("lastIndexOf", "findLastIndex"),
  ];
}
