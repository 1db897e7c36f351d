import { Node, Pod } from "@kubeloom/api/core";
import { expect, test } from "vitest";
import { defineNodeIndexes, namespaceIndexes, nodeIndexes, podIndexes } from "./core.ts";
import { createStore, matchOf } from "./index.ts";

function nodes(ids, indexes = nodeIndexes) {
  const store = createStore(Node, { indexes });
  const set = (name, providerID) =>
    store.set({ apiVersion: "v1", kind: "Node", metadata: { name }, spec: { providerID } });
  for (const [name, id] of Object.entries(ids)) set(name, id);
  function find(id) {
    const match = matchOf(store.by("spec.providerID", id));
    return match.object?.metadata.name ?? match.outcome;
  }
  return { set, find };
}

test("provider ids match whole, and two nodes with one id are never resolved to the first", () => {
  const { find } = nodes({
    a: "azure:///a/vm/0",
    b: "azure:///b/vm/0",
    c: "aws:///z/i-1",
    d: "x://1",
    e: "x://1",
  });
  expect(["azure:///b/vm/0", "aws:///i-1", "x://1"].map(find)).toEqual(["b", "none", "ambiguous"]);
});

test("a normalising function can make ids with and without a zone match", () => {
  const normalize = (id) => id.replace(/^aws:\/\/.*\//, "aws:///");
  expect(nodes({ c: "aws:///z/i-1" }, defineNodeIndexes({ normalize })).find("aws:///i-1")).toBe("c");
});

test("ids are opaque, and an empty one is indexed once it is set", () => {
  const { set, find } = nodes({ late: "" });
  expect(find("")).toBe("none");
  set("late", "ocid1.instance.oc1.x");
  expect(find("ocid1.instance.oc1.x")).toBe("late");
});

test("pods are filed by namespace, node, controller and claims", () => {
  const indexes = { ...namespaceIndexes, ...podIndexes };
  const store = createStore(Pod, { indexes });
  const ownerReferences = [{ kind: "Job", name: "j", uid: "u", controller: true }];
  const volumes = [
    { persistentVolumeClaim: { claimName: "data" } },
    { name: "v", ephemeral: {} },
    { emptyDir: {} },
  ];
  store.set({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace: "a", name: "p", ownerReferences },
    spec: { volumes },
  });
  store.set({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace: "b", name: "q" },
    spec: { nodeName: "n" },
  });
  expect(Object.keys(indexes).map((name) => store.keys(name))).toEqual([
    ["a", "b"],
    ["n"],
    ["a/Job/j/u", "b"],
    ["a/data", "a/p-v"],
  ]);
});
