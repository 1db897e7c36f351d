import { type Client, formatTime, keyOf, type RequestOptions } from "@kubeloom/api";
import { MachinePool } from "@kubeloom/api/cluster-api";
import { ManagedCluster as ClusternetCluster } from "@kubeloom/api/clusternet";
import { Node } from "@kubeloom/api/core";
import { ManagedCluster, PlacementRule } from "@kubeloom/api/ocm";
import { osLabel } from "@kubeloom/node-manager";
import { NodePolicy } from "@kubeloom/operator";

/** Changes the fleet and says how. It finds its own subject, and does nothing in a fleet that has none. */
type Change = (client: Client, options: RequestOptions) => Promise<string | undefined>;

const clusterGoesDown: Change = async (client, options) => {
  const rules = (await client.list(PlacementRule, options)).filter(({ status }) => status?.decisions?.length);
  const rule = rules.find(({ spec }) => spec.clusterConditions?.length) ?? rules[0];
  const { clusterName: name, clusterNamespace: namespace = "default" } = rule?.status?.decisions?.[0] ?? {};
  if (!name) return undefined;

  const down = (type: string, cluster: ManagedCluster | ClusternetCluster) => {
    const others = cluster.status?.conditions?.filter((condition) => condition.type !== type) ?? [];
    const lastTransitionTime = formatTime(new Date());
    const condition = { type, status: "False", reason: "Unreachable", message: "", lastTransitionTime };
    return { type: "merge", body: { status: { conditions: [...others, condition] } } } as const;
  };
  const namespaced = await client.get(ClusternetCluster, { namespace, name }, options);
  const cluster = await client.get(ManagedCluster, { name }, options);
  if (namespaced)
    await client.status.patch(ClusternetCluster, namespaced.metadata, down("Ready", namespaced), options);
  else if (cluster) {
    await client.status.patch(
      ManagedCluster,
      { name },
      down("ManagedClusterConditionAvailable", cluster),
      options,
    );
  } else return undefined;
  return `Cluster ${name} goes down`;
};

const nodeJoinsPool: Change = async (client, options) => {
  const policies = await client.list(NodePolicy, options);
  const named = new Set(policies.flatMap(({ spec }) => (spec.machinePool ? [keyOf(spec.machinePool)] : [])));
  const pools = await client.list(MachinePool, options);
  const pool = pools.find(({ metadata }) => named.has(keyOf(metadata))) ?? pools[0];
  if (!pool) return undefined;

  const taken = new Set((await client.list(Node, options)).map(({ metadata }) => metadata.name));
  let number = 1;
  while (taken.has(`${pool.metadata.name}-${number}`)) number++;
  const name = `${pool.metadata.name}-${number}`;
  const providerID = `demo://${keyOf(pool.metadata)}/${number}`;
  await client.create(
    Node,
    { metadata: { name, labels: { [osLabel]: "linux" } }, spec: { providerID } },
    options,
  );
  const body = { spec: { providerIDList: [...(pool.spec?.providerIDList ?? []), providerID] } };
  await client.patch(MachinePool, pool.metadata, { type: "merge", body }, options);
  return `Node ${name} joins pool ${keyOf(pool.metadata)}`;
};

const policyIsDeleted: Change = async (client, options) => {
  const policy = (await client.list(NodePolicy, options)).findLast(({ status }) => status?.matchingNodes);
  if (!policy) return undefined;
  await client.delete(NodePolicy, policy.metadata, options);
  return `NodePolicy ${policy.metadata.name} is deleted`;
};

export const changes = [clusterGoesDown, nodeJoinsPool, policyIsDeleted];
