import { randomUUID } from "node:crypto";
import type { Client, InputOf, Labels, ObjectMeta } from "@kubeloom/api";
import { Namespace, Node, Pod, PodDisruptionBudget } from "@kubeloom/api/core";
import type { BulkReport } from "./bulk.ts";

export const outcomes = ({ results }: BulkReport) => results.map(({ outcome }) => outcome);

export function createNodes(client: Client, count: number, labels?: Labels): Promise<Node[]> {
  const create = () => client.create(Node, { metadata: { name: randomUUID(), labels } });
  return Promise.all(Array.from({ length: count }, create));
}

export const ownedBy = (kind: string, name = "owner") => [
  { apiVersion: "apps/v1", kind, name, uid: "u", controller: true },
];

/** For tests: a namespace and nodes of their own, and the means to fill them. */
export async function createSite(client: Client, nodeCount = 1) {
  const namespace = randomUUID();
  await client.create(Namespace, { metadata: { name: namespace } });
  const nodes = (await createNodes(client, nodeCount)).map(({ metadata }) => metadata.name);
  const setBudget = (name: string, disruptionsAllowed: number) => {
    const status = {
      observedGeneration: 1,
      disruptionsAllowed,
      currentHealthy: 1,
      desiredHealthy: 1,
      expectedPods: 1,
    };
    return client.status.patch(PodDisruptionBudget, { namespace, name }, { type: "merge", body: { status } });
  };
  return {
    namespace,
    nodes,
    node: nodes[0],
    setBudget,
    /** A running, ready pod of a ReplicaSet on the first node, unless told otherwise. */
    async addPod(name: string, metadata?: Partial<ObjectMeta>, spec?: Partial<InputOf<typeof Pod>["spec"]>) {
      await client.create(Pod, {
        metadata: { ownerReferences: ownedBy("ReplicaSet"), ...metadata, namespace, name },
        spec: { nodeName: nodes[0], containers: [{ name: "c", image: "pause" }], ...spec },
      });
      const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
      return client.status.patch(Pod, { namespace, name }, { type: "merge", body: { status } });
    },
    /** A budget over the pods labelled `guarded`. */
    async addBudget(name: string, disruptionsAllowed: number) {
      const spec = { minAvailable: 1, selector: { matchLabels: { guarded: "yes" } } };
      await client.create(PodDisruptionBudget, { metadata: { namespace, name }, spec });
      await setBudget(name, disruptionsAllowed);
    },
    /** What a kubelet does when a pod has stopped. */
    finishPod: (name: string) => client.delete(Pod, { namespace, name }, { gracePeriodSeconds: 0 }),
    /** The names of the pods, with `!` after each that is terminating. */
    podNames: async () =>
      (await client.list(Pod, { namespace })).map(
        ({ metadata }) => `${metadata.name}${metadata.deletionTimestamp ? "!" : ""}`,
      ),
  };
}

/** A client that runs `interfere` before its first call of `method`, as another writer might. */
export function interfering(
  client: Client,
  method: "patch" | "createSubresource" | "delete",
  interfere: () => Promise<unknown>,
) {
  let interference: Promise<unknown> | undefined;
  const call = async (...args: unknown[]) => {
    await (interference ??= interfere());
    return Reflect.apply(client[method], client, args) as unknown;
  };
  return { ...client, [method]: call };
}
