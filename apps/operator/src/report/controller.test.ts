import { MachinePool, Provider } from "@kubeloom/api/cluster-api";
import { Node } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { createStore } from "@kubeloom/indexers";
import { machinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import { nodeIndexes } from "@kubeloom/indexers/core";
import { indexProvisioning } from "@kubeloom/indexers/kueue";
import { defineProvider } from "@kubeloom/inventory";
import { installCrds, startControlPlane } from "@kubeloom/testing";
import { expect, test } from "vitest";
import { createFleetOperator, FleetReport } from "../index.ts";
import { inventoryPart, machinePoolsPart, provisioningPart } from "./parts.ts";

const provider = (type, providerName, namespace, watchedNamespace) =>
  defineProvider({ type, providerName, namespace, watchedNamespace, version: "v1.0.0" });

test("a part whose CRD is absent says so, and fills in when it appears", async () => {
  await using plane = await startControlPlane({ resources: [FleetReport] });
  using client = await connect(plane);
  const operator = createFleetOperator({ client, controllers: ["report"] });
  const stop = new AbortController();
  const running = operator.run({ signal: stop.signal });
  await using _ = { [Symbol.asyncDispose]: () => (stop.abort(), running) };
  const status = async () => (
    await operator.settled(),
    (await client.get(FleetReport, { name: "fleet" })).status
  );

  await client.create(FleetReport, { metadata: { name: "fleet" } });
  expect((await status()).inventory).toEqual({
    unavailable: "providers.clusterctl.cluster.x-k8s.io is not served",
  });

  await installCrds(plane.access, { resources: [Provider] });
  await client.create(Provider, provider("InfrastructureProvider", "aws", "default"));
  expect((await status()).inventory.problems.items[0]).toMatchObject({ reason: "NoCoreProvider" });
  await client.create(Provider, provider("CoreProvider", "cluster-api", "default"));
  expect(await status()).toMatchObject({
    inventory: { groups: { items: [{ core: "default/cluster-api", providers: { count: 2 } }] } },
    machinePools: { unavailable: expect.stringContaining("machinepools") },
    conditions: [{ status: "False", message: "unavailable: machinePools, provisioning" }],
  });
});

test("a large fleet with the longest names fits in one object, with its full counts", () => {
  const range = (count, make) => Array.from({ length: count }, (_, i) => make(String(i)));
  const long = (...parts) => parts.join("-").padEnd(253, "x");
  const namespace = "n".repeat(63);
  const typedAs = ({ apiVersion, kind }, name, rest) => ({
    apiVersion,
    kind,
    metadata: { namespace, name },
    ...rest,
  });

  const providers = range(30, (g) => [
    provider("CoreProvider", long(g), namespace, g),
    ...range(30, (p) => provider("AddonProvider", long(g, p), namespace, g)),
  ]).flat();
  const nodes = createStore(Node, { indexes: nodeIndexes });
  const pools = createStore(MachinePool, { indexes: machinePoolIndexes });
  range(60, (p) => {
    const providerIDList = range(40, (n) => long(p, n).padEnd(512, "y"));
    pools.set(typedAs(MachinePool, long(p), { spec: { providerIDList } }));
    range(30, (n) =>
      nodes.set({
        ...typedAs(Node),
        metadata: { name: long(p, n) },
        spec: { providerID: providerIDList[n] },
      }),
    );
  });
  const stores = indexProvisioning(createStore);
  const kueue = (kind) => ({ apiVersion: "kueue.x-k8s.io/v1beta2", kind });
  const configs = range(25, (c) => ({ metadata: { name: long(c) } }));
  for (const { metadata: config } of configs) {
    const parameters = { apiGroup: "kueue.x-k8s.io", kind: "ProvisioningRequestConfig", name: config.name };
    const spec = { controllerName: "kueue.x-k8s.io/provisioning-request", parameters };
    range(12, (k) =>
      stores.checks.set({
        ...kueue("AdmissionCheck"),
        metadata: { name: k + config.name.slice(0, -2) },
        spec,
      }),
    );
  }
  const admissionChecks = stores.checks
    .list()
    .map(({ metadata }) => ({ name: metadata.name, state: "Pending" }));
  range(12, (w) => {
    stores.workloads.set(typedAs(kueue("Workload"), long(w), { status: { admissionChecks } }));
    range(12, (r) => {
      const metadata = { namespace, name: long(w, r), ownerReferences: [{ name: long(w) }] };
      stores.requests.set({ apiVersion: "autoscaling.x-k8s.io/v1", kind: "ProvisioningRequest", metadata });
    });
  });

  const parts = {
    ...inventoryPart(providers),
    ...machinePoolsPart({ nodes, pools }),
    ...provisioningPart(configs, stores),
  };
  expect([
    parts.groups.count,
    parts.pools.count,
    parts.pools.items[0].nodes.count,
    parts.configs.count,
  ]).toEqual([30, 60, 30, 25]);
  expect(parts.configs.items[0].checks.items[0].workloads.items[0].requests.count).toBe(12);
  expect(JSON.stringify(parts).length).toBeLessThan(1_000_000);
});
