import { ApiError, assertValid, type Client, describeObject } from "@kubeloom/api";
import { SubjectAccessReview } from "@kubeloom/api/core";
import type { PlacementRule } from "@kubeloom/api/ocm";
import pMap from "p-map";
import { type Cluster, clusterKey } from "../engine/cluster.ts";
import { type NameOptions, rejectionOf } from "../engine/filters.ts";
import type { RegistryOptions } from "../registries/live.ts";
import { defaultRegistries, type Registry } from "../registries/registry.ts";
import { ruleFilters } from "./decide.ts";
import { identityOf, userAnnotation } from "./identity.ts";

export interface AccessOptions extends RegistryOptions, NameOptions {
  readonly clusters: readonly Cluster[];
  /** Reviews under way at once. Default: 16. */
  readonly concurrency?: number;
}

/**
 * Asks the server which of the clusters that a rule could select its user may `get`, and returns that as the
 * `allowed` option of `decidePlacementRule`. A rule with no user costs no request. Nothing is stored.
 * @throws ApiError if a review fails, and ValidationError if the rule is misconfigured.
 */
export async function reviewAccess(
  client: Client,
  rule: PlacementRule,
  options: AccessOptions,
): Promise<(cluster: Cluster) => boolean> {
  const { clusters, registries = defaultRegistries, concurrency = 16, signal, timeoutMs } = options;
  const identity = identityOf(rule);
  if (!identity || rule.spec.clusterReplicas === 0) return () => true;
  if (!identity.user && identity.groups.length === 0) {
    const field = `metadata.annotations["${userAnnotation}"]`;
    assertValid(describeObject(rule), [{ field, message: "must be a user name in base64" }]);
  }

  const mayGet = async ({ resource }: Registry, cluster?: Cluster) => {
    const { name, namespace } = cluster ?? {};
    const resourceAttributes = {
      verb: "get",
      group: resource.group,
      resource: resource.plural,
      name,
      namespace,
    };
    const review = { metadata: {}, spec: { ...identity, resourceAttributes } };
    const { status } = await client.create(SubjectAccessReview, review, { signal, timeoutMs });
    if (status?.evaluationError && !status.allowed && !status.denied) {
      const message = `cannot review the access of ${identity.user}: ${status.evaluationError}`;
      throw new ApiError(message, { reason: "InternalError" });
    }
    return status?.allowed === true;
  };

  const filters = ruleFilters(rule, options);
  const candidates = clusters.filter((cluster) => !rejectionOf(cluster, filters));
  const allowed = new Set<string>();
  for (const registry of registries) {
    const own = candidates.filter((cluster) => cluster.registry === registry.name);
    // A review with no name asks about every cluster at once.
    const all = own.length > 1 && (await mayGet(registry));
    const check = async (cluster: Cluster) => {
      if (all || (await mayGet(registry, cluster))) allowed.add(clusterKey(cluster));
    };
    await pMap(own, check, { concurrency });
  }
  return (cluster) => allowed.has(clusterKey(cluster));
}
