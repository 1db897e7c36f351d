import { randomUUID } from "node:crypto";
import type { ClusterRole } from "@kubeloom/api/core";
import { type ControlPlaneAccess, withKubeconfig } from "./access.ts";
import { adminRequest } from "./admin-request.ts";
import { eventually } from "./eventually.ts";

export type Rules = NonNullable<ClusterRole["rules"]>;

/** A ServiceAccount. Its `token` and `kubeconfig` are its own. */
export interface User extends ControlPlaneAccess {
  /** Its user name, `system:serviceaccount:…`. */
  readonly name: string;
  /** Replaces its rules, and waits until the server enforces the new ones. */
  setRules(rules: Rules): Promise<void>;
}

export interface UserOptions {
  readonly rules: Rules;
  /** Where the rules hold. Default: the whole cluster. */
  readonly namespace?: string;
}

const rbac = "rbac.authorization.k8s.io";

/** The access of an existing ServiceAccount, with a token that the server issues for a day. */
export async function accessAs(
  admin: ControlPlaneAccess,
  { namespace, name }: { readonly namespace: string; readonly name: string },
): Promise<ControlPlaneAccess> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/serviceaccounts/${encodeURIComponent(name)}/token`;
  const reply = await adminRequest(admin, path, {
    method: "POST",
    body: { spec: { expirationSeconds: 86_400 } },
  });
  return withKubeconfig({
    ...admin,
    token: (JSON.parse(reply) as { status: { token: string } }).status.token,
  });
}

/** A new user who may do what these RBAC rules say, besides discovery. */
export async function createUser(
  admin: ControlPlaneAccess,
  { rules, namespace }: UserOptions,
): Promise<User> {
  const account = { namespace: "default", name: `user-${randomUUID()}` };
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const metadata = { name: account.name };
  const post = (path: string, body: object) => adminRequest(admin, path, { method: "POST", body });

  async function setRules(current: Rules) {
    // RBAC reads from a cache. A permission that only this version of the role has shows when it is there.
    const marker = { group: "testing.kubeloom.dev", resource: randomUUID(), verb: "get" };
    const all = [
      ...current,
      { apiGroups: [marker.group], resources: [marker.resource], verbs: [marker.verb] },
    ];
    const body = { apiVersion: `${rbac}/v1`, kind: "ClusterRole", metadata, rules: all };
    await adminRequest(admin, `/apis/${rbac}/v1/clusterroles/${account.name}`, { method: "PATCH", body });
    await eventually(async () => {
      const spec = { user, resourceAttributes: { ...marker, namespace } };
      const reply = await post("/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
      return (JSON.parse(reply) as { status: { allowed: boolean } }).status.allowed;
    });
  }

  await post(`/api/v1/namespaces/${account.namespace}/serviceaccounts`, { metadata });
  const bindings = namespace
    ? `namespaces/${encodeURIComponent(namespace)}/rolebindings`
    : "clusterrolebindings";
  await post(`/apis/${rbac}/v1/${bindings}`, {
    metadata,
    roleRef: { apiGroup: rbac, kind: "ClusterRole", name: account.name },
    subjects: [{ kind: "ServiceAccount", ...account }],
  });
  await setRules(rules);
  return { ...(await accessAs(admin, account)), name: user, setRules };
}
