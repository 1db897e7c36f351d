import { assertValid, type KubeObject, toCrd } from "@kubeloom/api";
import type {
  ClusterRole,
  ClusterRoleBinding,
  Deployment,
  Namespace,
  Role,
  RoleBinding,
  ServiceAccount,
} from "@kubeloom/api/core";
import { defaultRegistries } from "@kubeloom/placement";
import { defaultControllers, type FleetOperatorOptions } from "../fleet-operator.ts";
import { NodePolicy } from "../nodes/node-policy.ts";
import { FleetReport } from "../report/fleet-report.ts";
import { clusterRules, electionRules } from "./permissions.ts";

export interface ManifestOptions extends Pick<FleetOperatorOptions, "controllers" | "registries"> {
  readonly namespace: string;
  readonly image: string;
  /** More flags for `kubeloom run`. */
  readonly flags?: readonly string[];
}

const name = "kubeloom";
const labels = { "app.kubernetes.io/name": name };
const rbac = "rbac.authorization.k8s.io";
const port = 8080;

/** The CRDs of the operator's own kinds. */
export function operatorCrds(): KubeObject[] {
  return [NodePolicy, FleetReport].map(toCrd);
}

function deployment({ namespace, image }: ManifestOptions, flags: readonly string[]): Deployment {
  const probe = (path: string) => ({ httpGet: { path, port: "http" }, timeoutSeconds: 5 });
  const container = {
    name,
    image,
    // The kubelet would expand `$(NAME)`, and `$$` is its escape.
    args: ["run", "--leader-elect", `--http-address=:${port}`, ...flags].map((arg) =>
      arg.split("$").join("$$"),
    ),
    ports: [{ name: "http", containerPort: port }],
    livenessProbe: { ...probe("/healthz"), initialDelaySeconds: 10 },
    readinessProbe: probe("/readyz"),
    resources: { requests: { cpu: "100m", memory: "256Mi" }, limits: { memory: "1Gi" } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ["ALL"] },
    },
  };
  const selector = { matchLabels: labels };
  const spread = { topologyKey: "kubernetes.io/hostname", maxSkew: 1, whenUnsatisfiable: "ScheduleAnyway" };
  const pod = {
    serviceAccountName: name,
    nodeSelector: { "kubernetes.io/os": "linux" },
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    topologySpreadConstraints: [{ ...spread, labelSelector: selector }],
    containers: [container],
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace, name, labels },
    spec: { replicas: 2, selector, template: { metadata: { labels }, spec: pod } },
  };
}

/** Everything that runs the operator in a cluster, in the order in which to apply it. */
export function operatorManifests(options: ManifestOptions): KubeObject[] {
  const { namespace, controllers = defaultControllers, registries, flags = [] } = options;
  const problem = {
    field: "namespace",
    message: `${JSON.stringify(namespace)} is not a lower-case DNS label`,
  };
  assertValid("the deployment", /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(namespace) ? [] : [problem]);

  const local = { namespace, name, labels };
  // Named after the namespace too, so that two installations do not overwrite each other's.
  const global = { name: `${name}:${namespace}`, labels };
  const subjects = [{ kind: "ServiceAccount", namespace, name }];
  const apiVersion = `${rbac}/v1`;
  const rules = clusterRules(controllers, registries ?? defaultRegistries);
  const access: (Namespace | ServiceAccount | ClusterRole | ClusterRoleBinding | Role | RoleBinding)[] = [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: local },
    { apiVersion, kind: "ClusterRole", metadata: global, rules },
    {
      apiVersion,
      kind: "ClusterRoleBinding",
      metadata: global,
      subjects,
      roleRef: { apiGroup: rbac, kind: "ClusterRole", name: global.name },
    },
    { apiVersion, kind: "Role", metadata: local, rules: electionRules },
    {
      apiVersion,
      kind: "RoleBinding",
      metadata: local,
      subjects,
      roleRef: { apiGroup: rbac, kind: "Role", name },
    },
  ];
  const chosen = [
    `--controllers=${controllers.join()}`,
    ...(registries ? [`--registries=${registries.map((registry) => registry.name).join()}`] : []),
  ];
  return [...operatorCrds(), ...access, deployment(options, [...chosen, ...flags])];
}
