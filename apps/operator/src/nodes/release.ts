import { type Client, labelValue, metadataOnly } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import { createNodeManager, ownershipAnnotation, planOwnedChange } from "@kubeloom/node-manager";
import { failuresIn } from "./apply-policy.ts";
import type { Stores } from "./matching.ts";

/** Takes back all that a policy has set, and throws if any node keeps some of it. */
export async function releaseNodes(
  owner: string,
  { client, stores, signal }: { client: Client; stores: Stores | undefined; signal: AbortSignal },
): Promise<void> {
  // Read live: the cache may not have seen our last patches, and there will be no later pass.
  const live = await client.list(metadataOnly(Node), { signal, managedFields: false });
  const held = live
    // By text, so that a damaged record holds up only the policies that it names.
    .filter(({ metadata }) => labelValue(metadata.annotations, ownershipAnnotation)?.includes(`"${owner}"`))
    .map(({ metadata: { name, resourceVersion } }) => {
      const cached = stores?.nodes.get({ name });
      return cached && cached.metadata.resourceVersion === resourceVersion ? cached : name;
    });
  const report = await createNodeManager(client).edit(
    held,
    (node) => planOwnedChange(node, owner, {}).patch,
    {
      signal,
      onFailure: "return",
    },
  );
  signal.throwIfAborted();
  const failures = failuresIn(report);
  if (failures[0]) throw new Error(`cannot clean up ${failures.length} nodes; ${failures[0].join(": ")}`);
}
