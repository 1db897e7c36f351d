import { compareNames, type Resource } from "@kubeloom/api";
import { MachinePool, Provider } from "@kubeloom/api/cluster-api";
import {
  ClusterRole,
  ClusterRoleBinding,
  Event,
  Lease,
  Node,
  Role,
  RoleBinding,
  SubjectAccessReview,
} from "@kubeloom/api/core";
import {
  AdmissionCheck,
  ProvisioningRequest,
  ProvisioningRequestConfig,
  Workload,
} from "@kubeloom/api/kueue";
import { Placement, PlacementDecision, PlacementRule } from "@kubeloom/api/ocm";
import { hubResources, type Registry } from "@kubeloom/placement";
import type { ControllerName } from "../fleet-operator.ts";
import { NodePolicy } from "../nodes/node-policy.ts";
import { FleetReport } from "../report/fleet-report.ts";

type Rules = NonNullable<ClusterRole["rules"]>;
type Grant = readonly [resource: Resource, verbs: readonly string[], subresource?: string];

const cached = (...resources: Resource[]): Grant[] =>
  resources.map((resource) => [resource, ["list", "watch"]]);
const events: Grant = [Event, ["create", "patch"]];

const decisionsOf = (owner: Resource): Grant[] => [
  ...cached(owner, PlacementDecision),
  [owner, ["patch"], "status"],
  // Some servers ask for this of whoever sets `blockOwnerDeletion`.
  [owner, ["update"], "finalizers"],
  [PlacementDecision, ["create", "patch", "delete"]],
  [PlacementDecision, ["patch"], "status"],
  events,
];

const grants: Record<ControllerName, (registries: readonly Registry[]) => Grant[]> = {
  nodes: () => [
    ...cached(NodePolicy, Node, MachinePool),
    [Node, ["get", "patch"]],
    [NodePolicy, ["patch"]],
    [NodePolicy, ["update"], "status"],
    events,
  ],
  report: () => [
    ...cached(FleetReport, Node, MachinePool, Provider),
    ...cached(ProvisioningRequestConfig, AdmissionCheck, Workload, ProvisioningRequest),
    [FleetReport, ["update"], "status"],
  ],
  placementrule: (registries) => [
    ...decisionsOf(PlacementRule),
    ...cached(...registries.map(({ resource }) => resource)),
    // For rules that name a user: to ask what that user may see, and to notice when that changes.
    [SubjectAccessReview, ["create"]],
    ...cached(ClusterRole, ClusterRoleBinding, Role, RoleBinding),
  ],
  placement: () => [...decisionsOf(Placement), ...cached(...hubResources)],
};

/** One rule for each resource. */
function rulesOf(all: readonly Grant[]): Rules {
  const rules = new Map<string, Rules[number]>();
  for (const [{ group, plural }, verbs, subresource] of all) {
    const name = subresource ? `${plural}/${subresource}` : plural;
    const key = `${group} ${name}`;
    const merged = new Set([...(rules.get(key)?.verbs ?? []), ...verbs]);
    rules.set(key, { apiGroups: [group], resources: [name], verbs: [...merged].sort() });
  }
  return [...rules].sort(([a], [b]) => compareNames(a, b)).map(([, rule]) => rule);
}

/** What these controllers need across the cluster, and nothing more. */
export function clusterRules(controllers: readonly ControllerName[], registries: readonly Registry[]): Rules {
  return rulesOf(controllers.flatMap((name) => grants[name](registries)));
}

/** What leader election needs in the operator's own namespace. */
export const electionRules = rulesOf([[Lease, ["create", "get", "update"]]]);
