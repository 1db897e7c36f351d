import { expect, test } from "vitest";
import {
  defineProvider,
  filterProviders,
  findGroup,
  findProvider,
  groupsEqual,
  instanceName,
  managementGroups,
} from "./index.ts";

const core = (namespace, watchedNamespace, version = "v1.0.0") =>
  defineProvider({ providerName: "cluster-api", type: "CoreProvider", version, namespace, watchedNamespace });
const aws = (namespace, watchedNamespace) =>
  defineProvider({
    providerName: "aws",
    type: "InfrastructureProvider",
    version: "v2.0.0",
    namespace,
    watchedNamespace,
  });

test("each core provider gathers the providers that watch its namespace, in order", () => {
  const groups = managementGroups([aws("x", "b"), core("p", "a"), core("q", "b")]);
  expect(groups.map((group) => group.providers.map(instanceName))).toEqual([
    ["p/cluster-api"],
    ["x/infrastructure-aws", "q/cluster-api"],
  ]);
  expect(findGroup(groups, "x/infrastructure-aws")).toBe(groups[1]);
  expect(findProvider(groups[0], "x/infrastructure-aws")).toBeUndefined();
});

test.for([
  [
    [core("p"), core("q", "a")],
    { reason: "OverlappingCoreProviders", providers: ["p/cluster-api", "q/cluster-api"] },
  ],
  [[core("p", "a"), aws("x", "b")], { reason: "NoCoreProvider", provider: "x/infrastructure-aws" }],
  [
    [core("p", "a"), core("q", "b"), aws("x")],
    { reason: "MultipleCoreProviders", coreProviders: ["p/cluster-api", "q/cluster-api"] },
  ],
])("problem %# is typed", ([providers, problem]) => {
  expect(() => managementGroups(providers)).toThrow(
    expect.objectContaining({ reason: problem.reason, problem: expect.objectContaining(problem) }),
  );
});

test("groups are equal when their cores are, whatever their members", () => {
  const [alone] = managementGroups([core("p")]);
  expect(groupsEqual(alone, managementGroups([core("p", ""), aws("x")])[0])).toBe(true);
  expect(groupsEqual(alone, managementGroups([core("p", "", "v1.1.0")])[0])).toBe(false);
});

test("a filter keeps the providers that have every given value", () => {
  const providers = [core("p"), aws("x"), aws("y")];
  expect(filterProviders(providers, { core: false, namespace: "y" })).toEqual([providers[2]]);
});
