import { Node, Pod } from "@kubeloom/api/core";
import { expectTypeOf, test } from "vitest";
import { anyOf, changed, generationChanged, type Operator } from "./index.ts";

declare const operator: Operator;

test("an index belongs to its cache", () => {
  const pods = operator.cache(Pod, { indexes: { node: (pod) => pod.spec?.nodeName } });
  expectTypeOf(pods.by).parameter(0).toEqualTypeOf<"node">();
});

test("a projected object has only what was picked, and cannot be stored", () => {
  const nodes = operator.cache(Node, {
    project: (node) => ({ id: node.spec?.providerID }),
    indexes: { id: (node) => node.id },
  });
  for (const node of nodes.by("id", "a")) {
    expectTypeOf(node.id).toEqualTypeOf<string | undefined>();
    // @ts-expect-error an update would erase the rest
    void operator.client.update(Node, node);
  }
});

test("predicates take their type from the controller", () => {
  const controller = operator.controller(Pod, {
    when: anyOf(
      generationChanged,
      changed((pod) => pod.status?.phase),
    ),
  });
  expectTypeOf(controller).toHaveProperty("reconcile");
});
