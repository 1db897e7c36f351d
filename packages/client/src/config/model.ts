import type { Cluster, KubeConfig, User } from "@kubernetes/client-node";

export type Environment = Readonly<Record<string, string | undefined>>;

/** A user's `exec` section. */
export interface ExecConfig {
  readonly apiVersion?: string;
  readonly command?: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly installHint?: string;
  readonly interactiveMode?: "Never" | "IfAvailable" | "Always";
  readonly provideClusterInfo?: boolean;
}

/** client-node's cluster, with what its parser drops. */
export interface ClusterEntry extends Cluster {
  /** The extension that is meant for exec plugins. */
  readonly execExtension?: unknown;
}

/** client-node's user, with what its parser drops. */
export interface UserEntry extends User {
  readonly exec?: ExecConfig;
  readonly authProvider?: { readonly name?: string; readonly config?: Readonly<Record<string, unknown>> };
  readonly tokenFile?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  readonly impersonateExtra?: Readonly<Record<string, readonly string[]>>;
}

/** One cluster and one identity, fixed for the life of a client. */
export interface Selection {
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  readonly namespace: string | undefined;
  /** The caller's own `KubeConfig`, which may have authenticators added to it. */
  readonly source?: KubeConfig;
}
