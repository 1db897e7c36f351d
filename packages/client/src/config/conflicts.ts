import { KubeconfigError } from "./errors.ts";
import type { Selection } from "./model.ts";

/** Refuses the settings that kubectl refuses, as any choice between them could be the wrong identity. */
export function refuseConflicts({ cluster, user }: Selection): void {
  const hasCa = cluster.caFile || cluster.caData;
  const hasExtra = Object.keys(user.impersonateExtra ?? {}).length > 0;
  const rules = [
    [cluster.caFile && cluster.caData, "certificate-authority and certificate-authority-data are both set"],
    [hasCa && cluster.skipTLSVerify, "a certificate authority and insecure-skip-tls-verify are both set"],
    [user.certFile && user.certData, "client-certificate and client-certificate-data are both set"],
    [user.keyFile && user.keyData, "client-key and client-key-data are both set"],
    [
      (user.certFile || user.certData) && !(user.keyFile || user.keyData),
      "the client certificate has no key",
    ],
    [(user.token || user.tokenFile) && user.username, "a token and a username are both set"],
    [user.exec && user.authProvider, "exec and auth-provider are both set"],
    [
      (user.impersonateUid || user.impersonateGroups?.length || hasExtra) && !user.impersonateUser,
      'as-uid, as-groups and as-user-extra need "as"',
    ],
  ] as const;
  const broken = rules.find(([applies]) => applies);
  if (!broken) return;
  const subject = `cluster ${JSON.stringify(cluster.name)} with user ${JSON.stringify(user.name)}`;
  throw new KubeconfigError(`cannot use ${subject}: ${broken[1]}`);
}
