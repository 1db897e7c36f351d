/** client-node's models rename the keys that are keywords in some language. */
interface WireKeys {
  _continue: "continue";
  _default: "default";
  _enum: "enum";
  _from: "from";
  _int: "int";
  x_kubernetes_embedded_resource: "x-kubernetes-embedded-resource";
  x_kubernetes_int_or_string: "x-kubernetes-int-or-string";
  x_kubernetes_list_map_keys: "x-kubernetes-list-map-keys";
  x_kubernetes_list_type: "x-kubernetes-list-type";
  x_kubernetes_map_type: "x-kubernetes-map-type";
  x_kubernetes_preserve_unknown_fields: "x-kubernetes-preserve-unknown-fields";
  x_kubernetes_validations: "x-kubernetes-validations";
}

// Only in a JSON schema do `ref` and `schema` stand for `$ref` and `$schema`.
type WireKey<T, K> = K extends keyof WireKeys
  ? WireKeys[K]
  : K extends "ref" | "schema"
    ? "x_kubernetes_validations" extends keyof T
      ? `$${K}`
      : K
    : K;

/** A client-node model as it is on the wire: times are strings, and keys have their real names. */
export type Wire<T> = unknown extends T
  ? unknown
  : // Spelt out, or the declarations would import the alias `IntOrString` from client-node.
    [string | number] extends [T]
    ? string | number | Extract<T, undefined>
    : T extends Date
      ? string
      : T extends readonly (infer Item)[]
        ? Wire<Item>[]
        : T extends object
          ? { [K in keyof T as WireKey<T, K>]: Wire<T[K]> }
          : T;
