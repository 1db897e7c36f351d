import { type Client, describeObject, keyOf, messageOf, ValidationError } from "@kubeloom/api";
import { MachinePool } from "@kubeloom/api/cluster-api";
import { Node } from "@kubeloom/api/core";
import { machinePoolIndexes } from "@kubeloom/indexers/cluster-api";
import { nodeIndexes } from "@kubeloom/indexers/core";
import { createNodeManager } from "@kubeloom/node-manager";
import type { Operator, ReconcileContext } from "@kubeloom/runtime";
import { applyPolicy, type Standing } from "./apply-policy.ts";
import { logChanges, nodeDiffers, poolDiffers } from "./changes.ts";
import { matcherOf, missingProviderIDs, viewOf } from "./matching.ts";
import { NodePolicy, nodePolicyProblems } from "./node-policy.ts";
import { type Outcome, outcomeOf, reportOutcome } from "./outcome.ts";
import { releaseNodes } from "./release.ts";

export interface NodesControllerOptions {
  /** The cluster whose nodes are managed. Default: the operator's, which always holds the policies and pools. */
  readonly nodeClient?: Client;
}

/** The `nodes` controller: keeps what each NodePolicy asks for on its nodes, and takes back only what it set. */
export function addNodesController(operator: Operator, { nodeClient }: NodesControllerOptions = {}): void {
  const policies = operator.cache(NodePolicy);
  const nodes = operator.cache(Node, { indexes: nodeIndexes, client: nodeClient });
  const pools = operator.cache(MachinePool, { indexes: machinePoolIndexes });
  const stores = { nodes, pools };
  const changes = logChanges(nodes, pools);
  const standings = new Map<string, Standing>();
  policies.subscribe(({ type, object }) => {
    if (type === "deleted") standings.delete(object.metadata.name);
  });
  const writerOfNodes = ({ client, fence }: ReconcileContext) => (nodeClient ? fence(nodeClient) : client);

  /** Why no node may be touched now, if that is so. */
  async function obstacle(policy: NodePolicy, signal: AbortSignal): Promise<Outcome | undefined> {
    const problems = nodePolicyProblems(policy);
    if (problems.length > 0) {
      return {
        reason: "Misconfigured",
        message: new ValidationError(describeObject(policy), problems).message,
      };
    }
    if (nodes.status.state !== "synced") {
      return {
        reason: "NodesUnavailable",
        message: nodes.status.lastError?.message ?? "nodes cannot be read",
      };
    }
    const { machinePool } = policy.spec;
    if (!machinePool) return undefined;
    if (
      pools.status.state === "synced" &&
      (pools.get(machinePool) || (await pools.confirmServed({ signal })))
    ) {
      return undefined;
    }
    const message = pools.status.lastError?.message ?? "the MachinePool CRD is being deleted";
    return { reason: "PoolsUnavailable", message };
  }

  async function apply(policy: NodePolicy, context: ReconcileContext): Promise<Outcome> {
    const { signal } = context;
    const { name } = policy.metadata;
    // A run that ends early leaves no standing, so the next one looks at every node.
    const last = standings.get(name);
    standings.delete(name);
    const stop = await obstacle(policy, signal);
    if (stop) return stop;

    const manager = createNodeManager(writerOfNodes(context));
    const standing = await applyPolicy(policy, last, { stores, changes, manager, signal });
    standings.set(name, standing);
    const pool = policy.spec.machinePool && pools.get(policy.spec.machinePool);
    return outcomeOf(policy, standing, pool && missingProviderIDs(pool, nodes));
  }

  function policiesOf(node: Node): NodePolicy[] {
    const { owners } = viewOf(node);
    const listing = pools.status.hasSynced ? pools.by("spec.providerIDList", node.spec?.providerID) : [];
    const poolKeys = listing.map(({ metadata }) => keyOf(metadata));
    return policies.list().filter((policy) => {
      const { machinePool } = policy.spec;
      if (owners.includes(policy.metadata.name)) return true;
      return machinePool ? poolKeys.includes(keyOf(machinePool)) : matcherOf(policy)(node, stores);
    });
  }

  operator
    .controller(policies, { name: "nodes" })
    .watches(nodes, policiesOf, { optional: true, when: nodeDiffers })
    // Any pool can make a provider id ambiguous, so each concerns every policy that names one.
    .watches(pools, () => policies.list().filter(({ spec }) => spec.machinePool), {
      optional: true,
      when: poolDiffers,
    })
    .finalize("kubeloom.dev/node-policy", async ({ metadata }, context) => {
      const { signal, events } = context;
      const readable = nodes.status.hasSynced ? stores : undefined;
      try {
        await releaseNodes(metadata.name, { client: writerOfNodes(context), stores: readable, signal });
      } catch (error) {
        await events.warning("CleanUpFailed", messageOf(error));
        throw error;
      }
    })
    .reconcile(async (policy, context) => {
      const outcome = await apply(policy, context);
      await reportOutcome(policy, outcome, context);
      if (outcome.reason === "NodesFailed") throw new Error(outcome.message);
    });
}
