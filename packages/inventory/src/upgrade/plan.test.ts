import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { aws, core, kubeadm, published } from "../fixtures.ts";
import { checkUpgrade, instanceName, planCustomUpgrade, planUpgrades } from "../index.ts";

const minors = (list) =>
  Object.fromEntries(list.map((minor) => [`v1.${minor}.1`, minor > 10 ? "v1beta2" : "v1beta1"]));
const capi = minors([5, 8, 10, 11, 12, 13, 14]);
const releases = {
  "cluster-api": capi,
  "bootstrap-kubeadm": capi,
  "infrastructure-aws": { "v0.7.0": "v1alpha4", "v2.0.0": "v1beta1", "v2.1.0": "v1beta1" },
};
const sourceWith = (changes) => published({ ...releases, ...changes });
const source = sourceWith({});
const reasons = (problems) => problems.map(({ reason }) => reason);
const commands = (plan) => plan.steps.map(({ command }) => command);

test("a jump of four minors is split, with the core and kubeadm in step", async () => {
  const { plans, warnings } = await planUpgrades([aws("v2.0.0"), core("v1.10.1"), kubeadm("v1.10.1")], {
    source,
  });
  expect(plans).toMatchObject([
    { contract: "v1beta1", supported: false },
    { contract: "v1beta2", supported: true },
  ]);
  expect(plans[1].items[1]).toEqual({
    instanceName: "capi/cluster-api",
    version: "v1.10.1",
    contract: "v1beta1",
    nextVersion: "v1.14.1",
    via: ["v1.13.1"],
  });
  expect(commands(plans[1])).toEqual([
    "clusterctl upgrade apply --core cluster-api:v1.13.1 --bootstrap kubeadm:v1.13.1 --infrastructure aws:v2.1.0",
    "clusterctl upgrade apply --core cluster-api:v1.14.1 --bootstrap kubeadm:v1.14.1",
  ]);
  expect(reasons(warnings)).toEqual(["SplitUpgrade", "SplitUpgrade"]);
});

test("a jump with no release to stop at is shown without steps", async () => {
  const { plans, warnings } = await planUpgrades([core("v1.10.1")], {
    source: sourceWith({ "cluster-api": minors([10, 14]) }),
  });
  expect(plans[1]).toMatchObject({ steps: [], problems: [{ reason: "SkipsTooManyMinors" }] });
  expect(warnings).toEqual(plans[1].problems);
});

test("below v1.10, where clusterctl has no limit, a jump is split if it can be", async () => {
  expect((await planUpgrades([core("v1.8.1")], { source })).plans[1].items[0].via).toEqual(["v1.11.1"]);
  const { plans, warnings } = await planUpgrades([core("v1.5.1")], { source });
  expect(plans.map(({ steps }) => steps.length)).toEqual([2, 1]);
  expect(reasons(warnings)).toEqual(["SplitUpgrade", "UntestedUpgrade"]);
});

test("each step passes clusterctl's checks on the inventory that the steps before it leave", async () => {
  const anyMinors = fc.subarray(
    Array.from({ length: 16 }, (_, i) => i + 7),
    { minLength: 2 },
  );
  let split = 0;
  await fc.assert(
    fc.asyncProperty(anyMinors, fc.nat(1), async (list, lag) => {
      const options = {
        source: sourceWith({ "cluster-api": minors(list), "bootstrap-kubeadm": minors(list) }),
      };
      let providers = [core(`v1.${list[lag]}.0`), kubeadm(`v1.${list[0]}.0`), aws("v0.7.0")];
      const plan = (await planUpgrades(providers, options)).plans.find(({ supported }) => supported);
      if (!plan || plan.problems.length > 0) return;
      if (plan.steps.length > 1) split++;
      for (const { items } of plan.steps) {
        await planCustomUpgrade(providers, items, options);
        expect(checkUpgrade(providers, { ...plan, items })).toEqual([]);
        providers = providers.map((provider) => ({
          ...provider,
          version:
            items.find((item) => item.instanceName === instanceName(provider))?.nextVersion ??
            provider.version,
        }));
      }
      expect(providers.map(({ version }) => version)).toEqual(
        plan.items.map(({ nextVersion }) => nextVersion),
      );
    }),
  );
  expect(split).toBeGreaterThan(10);
});

test("a plan that an up-to-date provider hides in clusterctl is among the plans", async () => {
  const { plans, blocked, warnings } = await planUpgrades([core("v1.10.1"), aws("v2.1.0")], { source });
  expect(plans[1].hiddenBy).toEqual([
    { instanceName: "capa/infrastructure-aws", contract: "v1beta1", acceptable: true },
  ]);
  expect(plans[1].steps).toHaveLength(2);
  expect(blocked).toEqual([]);
  expect(warnings[0]).toMatchObject({ reason: "HiddenPlan", providers: ["capa/infrastructure-aws"] });
});

test("a provider whose releases cannot be read is not said to hide a plan", async () => {
  const options = { source: sourceWith({ "infrastructure-aws": undefined }) };
  const { warnings } = await planUpgrades([core("v1.10.1"), aws("v2.0.0")], options);
  expect(reasons(warnings)).toEqual(["NoRepository", "SplitUpgrade"]);
});

test("a plan that a provider cannot follow is kept apart, without steps", async () => {
  const options = { source, acceptedContracts: {} };
  const { plans, blocked, warnings } = await planUpgrades([core("v1.10.1"), aws("v2.0.0")], options);
  expect(plans).toMatchObject([{ contract: "v1beta1" }]);
  expect(blocked).toMatchObject([{ contract: "v1beta2", steps: [], hiddenBy: [{ acceptable: false }] }]);
  expect(reasons(warnings)).toEqual(["BlockedPlan"]);
});

test("a contract that the core has only a pre-release for gets no steps", async () => {
  const early = sourceWith({ "cluster-api": { "v1.10.1": "v1beta1", "v1.11.0-rc.0": "v1beta2" } });
  const { plans } = await planUpgrades([core("v1.10.0")], { source: early });
  expect(plans[1]).toMatchObject({ steps: [], problems: [{ reason: "ContractNotReleased" }] });
});

test.for([
  ["an odd tag", { "cluster-api": { ...capi, nightly: "" } }, "InvalidVersion"],
  ["an unlisted pre-release", { "cluster-api": { ...capi, "v1.15.0-alpha.0": "" } }, "UnknownReleaseSeries"],
  ["an unknown provider", { "infrastructure-aws": undefined }, "NoRepository"],
  ["a provider with no releases", { "infrastructure-aws": {} }, "NoVersions"],
  ["metadata without series", { "infrastructure-aws": { "v2.1.0": "" } }, "InvalidMetadata"],
])("%s is a warning, or an error if strict", async ([, changes, reason]) => {
  const [providers, options] = [[core("v1.13.1"), aws("v2.0.0")], { source: sourceWith(changes) }];
  const { plans, warnings } = await planUpgrades(providers, options);
  expect([plans[0].items[0].nextVersion, reasons(warnings)]).toEqual(["v1.14.1", [reason]]);
  await expect(planUpgrades(providers, { ...options, strict: true })).rejects.toMatchObject({ reason });
});

test("nothing can be planned without the core provider's releases", async () => {
  await expect(planUpgrades([core("v1.13.1")], { source: published({}) })).rejects.toMatchObject({
    reason: "NoRepository",
  });
});

test("a provider that is installed twice leaves a plan without steps", async () => {
  const { plans } = await planUpgrades([core("v1.13.1"), aws("v2.0.0"), aws("v2.0.0", { namespace: "b" })], {
    source,
  });
  expect(plans).toMatchObject([{ steps: [], problems: [{ reason: "DuplicateProvider" }] }]);
});

test("tenants are planned group by group, and each repository is read once", async () => {
  const reads = [];
  const counting = (label) => ({
    location: label,
    versions: () => (reads.push(label), source(label).versions()),
    metadata: (version) => (reads.push(version), source(label).metadata()),
  });
  const providers = ["a", "b"].flatMap((name) => {
    const place = { namespace: name, watchedNamespace: name };
    return [core("v1.8.1", place), aws("v2.0.0", place)];
  });
  const { plans, warnings } = await planUpgrades(providers, { source: counting });
  expect(plans.flatMap(commands)).toEqual(
    ["a", "b"].map(
      (n) =>
        `clusterctl upgrade apply --management-group ${n}/cluster-api --core ${n}/cluster-api:v1.10.1 --infrastructure ${n}/aws:v2.1.0`,
    ),
  );
  expect(warnings[0].reason).toBe("CoreProviderCount");
  expect(reads.sort()).toEqual(["cluster-api", "infrastructure-aws", "v1.14.1", "v2.1.0"]);
});

test("a shell reads a command back as the words that went in", async () => {
  const context = 'it\'s $HOME; `a` "b" *\n\\';
  const providers = [core("v1.13.1"), { ...aws("v2.0.0"), operator: {} }];
  const { plans } = await planUpgrades(providers, { source, commandFlags: { context } });
  const stubs = String.raw`clusterctl() { printf '%s|' "$@"; }; kubectl() { printf '%s|' "$@"; }; `;
  expect(execFileSync("sh", ["-c", stubs + commands(plans[0])[0]], { encoding: "utf8" })).toBe(
    `upgrade|apply|--kubeconfig-context|${context}|--core|cluster-api:v1.14.1|` +
      `patch|infrastructureproviders.operator.cluster.x-k8s.io/aws|--context|${context}|--namespace|capa|--type|merge|--patch|{"spec":{"version":"v2.1.0"}}|`,
  );
});

test("a name that clusterctl would read as two providers gets no command", async () => {
  const odd = sourceWith({ "infrastructure-a:v1,b": releases["infrastructure-aws"] });
  const { plans } = await planUpgrades([core("v1.13.1"), aws("v2.0.0", { providerName: "a:v1,b" })], {
    source: odd,
  });
  expect(plans).toMatchObject([{ steps: [], problems: [{ reason: "InvalidProviderName" }] }]);
});

const custom = (providers, targets) =>
  planCustomUpgrade(
    providers,
    targets.map(([provider, nextVersion]) => ({ instanceName: instanceName(provider("")), nextVersion })),
    { source },
  );

test("a custom plan warns of a downgrade and of an unpublished version", async () => {
  const { plan, warnings } = await custom(
    [core("v1.13.1"), aws("v2.1.0")],
    [
      [core, "1.14.9"],
      [aws, "v2.0.0"],
    ],
  );
  expect(commands(plan)).toEqual([
    "clusterctl upgrade apply --core cluster-api:v1.14.9 --infrastructure aws:v2.0.0",
  ]);
  expect(reasons(warnings)).toEqual(["UnpublishedVersion", "Downgrade"]);
});

test("a long custom jump is split, since the checks refuse it as a whole", async () => {
  const { plan } = await custom([core("v1.10.1")], [[core, "v1.14.1"]]);
  expect(plan.steps).toHaveLength(2);
  expect(reasons(checkUpgrade([core("v1.10.1")], plan))).toEqual(["SkipsTooManyMinors"]);
});

test.for([
  [[[aws, "v2.1.0"]], "UnsupportedContract"],
  [[[core, "v1.11.1"]], "ProviderLeftBehind"],
  [
    [
      [core, "v1.11.1"],
      [aws, "v0.7.1"],
    ],
    "ContractMismatch",
  ],
  [
    [
      [core, "v1.11.1"],
      [kubeadm, "v1.11.1"],
    ],
    "UnknownProvider",
  ],
  [[[core, "v1.99.0"]], "UnknownReleaseSeries"],
  [[[core, "latest"]], "InvalidVersion"],
  [
    [
      [core, "v1.11.1"],
      [core, "v1.12.1"],
    ],
    "Invalid",
  ],
])("custom plan %# is refused", async ([targets, reason]) => {
  await expect(custom([core("v1.10.1"), aws("v0.7.0")], targets)).rejects.toMatchObject({ reason });
});
