import path from "node:path";
import type { KubeConfig } from "@kubernetes/client-node";
import { readCluster, readContext, readUser } from "./entries.ts";
import { KubeconfigError } from "./errors.ts";
import { defaultPlaces, mergeFiles, type Section } from "./files.ts";
import { inCluster, serviceAccountFolder } from "./in-cluster.ts";
import type { Environment, ExecConfig, Selection, UserEntry } from "./model.ts";

interface Wanted {
  readonly kubeconfig?: string | KubeConfig;
  readonly context?: string;
  readonly env: Environment;
}

function missing(section: Section, name: string | undefined, where: string): never {
  throw new KubeconfigError(`there is no ${section} ${JSON.stringify(name ?? "")} in ${where}`, "NotFound");
}

function fromKubeConfig(source: KubeConfig, name: string): Selection {
  const where = "the KubeConfig";
  const context = source.getContextObject(name) ?? missing("context", name, where);
  const cluster = source.getCluster(context.cluster) ?? missing("cluster", context.cluster, where);
  const named = context.user
    ? (source.getUser(context.user) ?? missing("user", context.user, where))
    : undefined;
  // Copies, so that later changes to the KubeConfig cannot send one cluster's credentials to another.
  const user: UserEntry = structuredClone(named ?? { name: "" });
  // client-node keeps these two in an auth provider's settings, as `loadFromCluster` does with its token.
  const { tokenFile, exec } = (user.authProvider?.config ?? {}) as { tokenFile?: string; exec?: ExecConfig };
  return {
    cluster: { ...cluster },
    user: tokenFile || exec ? { ...user, tokenFile, exec: user.exec ?? exec, authProvider: undefined } : user,
    namespace: context.namespace?.trim(),
    source,
  };
}

/** The cluster and identity that kubectl would use. */
export async function select(
  { kubeconfig, context: wanted, env }: Wanted,
  accountFolder = serviceAccountFolder,
): Promise<Selection> {
  if (typeof kubeconfig === "object") return fromKubeConfig(kubeconfig, wanted || kubeconfig.currentContext);
  const places = kubeconfig ? [kubeconfig] : defaultPlaces(env);
  const files = await mergeFiles(places, { mustExist: Boolean(kubeconfig) });
  const pod = await inCluster(env, accountFolder);
  const where = places.join(" or ") || "KUBECONFIG, which names no file";

  const name = wanted || files.currentContext;
  if (!name) {
    if (pod && !kubeconfig) return pod;
    const problem =
      files.context.size > 0 ? "no current context is set in" : "there is no kubeconfig with a context at";
    const account = `, and no pod's service account (KUBERNETES_SERVICE_HOST and ${path.join(accountFolder, "token")})`;
    throw new KubeconfigError(`${problem} ${where}${kubeconfig ? "" : account}`, "NotFound");
  }
  const find = (section: Section, key = "") => files[section].get(key) ?? missing(section, key, where);
  const context = readContext(find("context", name));
  const cluster = readCluster(find("cluster", context.cluster));
  // Plain HTTP carries no credentials, so its user need not exist.
  const hasUser = context.user && (files.user.has(context.user) || /^https:/i.test(cluster.server));
  const user = hasUser ? readUser(find("user", context.user)) : { name: "" };
  return { cluster, user, namespace: context.namespace ?? pod?.namespace };
}
