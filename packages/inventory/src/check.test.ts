import fc from "fast-check";
import { expect, test } from "vitest";
import { aws, core, kubeadm, published } from "./fixtures.ts";
import { checkInventory, instanceName, inventoryProblems, isCoreProvider, watchesOverlap } from "./index.ts";

const reasons = (problems) => problems.map(({ reason }) => reason);
const tenant = (name) => ({ namespace: name, watchedNamespace: name });

test("a sound inventory has no problems, and an empty one has no core", () => {
  expect(inventoryProblems([core("v1.14.0"), aws("v2.0.0")])).toEqual([]);
  expect(inventoryProblems([])).toMatchObject([{ reason: "CoreProviderCount", count: 0 }]);
});

test("every problem is listed at once, each with its message", () => {
  const problems = inventoryProblems([
    core("v1.0.0", tenant("a")),
    core("v1.0.0", { namespace: "b", watchedNamespace: "a" }),
    aws("v2.0.0"),
    aws("v2.0.0", tenant("z")),
  ]);
  expect(problems.map(({ reason, message }) => `${reason}: ${message}`)).toEqual([
    "CoreProviderCount: there must be one core provider, but there are 2: a/cluster-api, b/cluster-api",
    "OverlappingCoreProviders: core providers a/cluster-api and b/cluster-api watch the same namespaces",
    "MultipleCoreProviders: capa/infrastructure-aws watches the namespaces of several core providers: a/cluster-api, b/cluster-api",
    "NoCoreProvider: no core provider watches the namespaces that z/infrastructure-aws does",
    "DuplicateProvider: cluster-api has more than one instance: a/cluster-api, b/cluster-api",
    "DuplicateProvider: infrastructure-aws has more than one instance: capa/infrastructure-aws, z/infrastructure-aws",
    "WatchOverlap: capa/infrastructure-aws and z/infrastructure-aws are the same provider and watch the same namespaces",
  ]);
});

test("separate tenants are sound with management groups only", () => {
  const providers = ["a", "b"].flatMap((name) => [core("v0.3.0", tenant(name)), aws("v0.6.0", tenant(name))]);
  expect(inventoryProblems(providers, { model: "groups" })).toEqual([]);
  expect(reasons(inventoryProblems(providers))).toContain("CoreProviderCount");
});

test("contracts are checked where releases tell them, and the rest is a warning", async () => {
  const source = published({
    "cluster-api": { "v0.4.0": "v1alpha4", "v1.14.0": "v1beta2" },
    "infrastructure-aws": { "v0.7.0": "v1alpha4", "v2.0.0": "v1beta1" },
  });
  const check = async (providers, options) => {
    const { problems, warnings } = await checkInventory(providers, { source, ...options });
    return [reasons(problems), reasons(warnings)];
  };
  expect(await check([core("v1.14.0"), aws("v2.0.0")])).toEqual([[], []]);
  expect(await check([core("v1.14.0"), aws("v2.0.0")], { acceptedContracts: {} })).toEqual([
    ["ContractMismatch"],
    [],
  ]);
  expect(await check([core("v1.14.0"), aws("v0.7.0"), kubeadm("v1.14.0")])).toEqual([
    ["ContractMismatch"],
    ["NoRepository"],
  ]);
  expect(await check([core("v0.4.0"), aws("v0.7.0")])).toEqual([["UnsupportedContract"], []]);
});

test("providers whose contract is unknown are named as unchecked", async () => {
  const providers = [core("v1.14.0"), aws("v2.0.0")];
  const source = published({ "cluster-api": { "v1.14.0": "v1beta2" } });
  expect((await checkInventory(providers, { source })).unchecked).toEqual(["capa/infrastructure-aws"]);
  expect((await checkInventory(providers)).unchecked).toEqual(providers.map(instanceName));
});

test("the providers found without exactly one core are those that comparing all pairs finds", () => {
  const entry = fc.tuple(fc.constantFrom(core, aws), fc.constantFrom("", "a", "b"));
  fc.assert(
    fc.property(fc.array(entry), (entries) => {
      const providers = entries.map(([make, watchedNamespace], i) =>
        make("v1.0.0", { namespace: `n${i}`, watchedNamespace }),
      );
      const expected = providers
        .filter((provider) => !isCoreProvider(provider))
        .map((member) => [
          instanceName(member),
          providers
            .filter((other) => isCoreProvider(other) && watchesOverlap(member, other))
            .map(instanceName),
        ])
        .filter(([, cores]) => cores.length !== 1);
      const found = inventoryProblems(providers).filter(({ reason }) => /^(No|Multiple)Core/.test(reason));
      expect(found.map(({ provider, coreProviders = [] }) => [provider, coreProviders])).toEqual(expected);
    }),
  );
});

test("thousands of overlapping cores give short problems", () => {
  const providers = Array.from({ length: 2000 }, (_, i) =>
    (i % 2 ? core : aws)("v1.0.0", { namespace: `n${i}` }),
  );
  const problems = inventoryProblems(providers);
  expect(Math.max(...problems.map(({ message }) => message.length))).toBeLessThan(250);
  const { count, coreProviders } = problems.find(({ reason }) => reason === "MultipleCoreProviders");
  expect([count, coreProviders.length]).toEqual([1000, 20]);
});
