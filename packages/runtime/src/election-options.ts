import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { assertValid, type FieldProblem, formatSelector, type Selector } from "@kubeloom/api";

export interface LeaderElectionOptions {
  /** The Lease's name. Default: the operator's. A shard's name is added to it. */
  readonly name?: string;
  /** Default: the pod's own namespace, and `default` outside a pod. */
  readonly namespace?: string;
  /** Must differ between replicas. Default: the host name and a random part. */
  readonly identity?: string;
  /** How long the others wait for a silent leader. Default: 15,000. */
  readonly leaseDurationMs?: number;
  /** How long a leader goes on without a renewal. Default: 10,000. */
  readonly renewDeadlineMs?: number;
  /** The time between renewals, and the least between a standby's attempts. Default: 2,000. */
  readonly retryPeriodMs?: number;
}

export interface Shard {
  /** Controllers reconcile only the objects that match. The selectors of different shards must not overlap. */
  readonly labels: Selector;
  /** Ends the name of the shard's Lease. Default: a hash of the selector. */
  readonly name?: string;
}

export type ElectionSettings = Required<LeaderElectionOptions>;

const podNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";
const subdomain = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

function shardName({ name, labels }: Shard): string {
  return name ?? createHash("sha256").update(formatSelector(labels)).digest("hex").slice(0, 10);
}

/** Fills in the defaults, and refuses timings under which two replicas could lead at once. */
export function electionSettings(
  options: LeaderElectionOptions,
  operator: { readonly name: string; readonly shard?: Shard },
): ElectionSettings {
  const {
    name: base = operator.name,
    namespace = existsSync(podNamespaceFile) ? readFileSync(podNamespaceFile, "utf8").trim() : "default",
    identity = `${hostname()}_${randomUUID()}`,
    leaseDurationMs = 15_000,
    renewDeadlineMs = 10_000,
    retryPeriodMs = 2000,
  } = options;
  const name = operator.shard ? `${base}-${shardName(operator.shard)}` : base;

  const problems: FieldProblem[] = [];
  const check = (holds: boolean, field: string, message: string) =>
    holds || problems.push({ field, message });
  check(subdomain.test(name), "name", `${JSON.stringify(name)} is not a lower-case DNS name`);
  check(subdomain.test(namespace), "namespace", `${JSON.stringify(namespace)} is not a lower-case DNS name`);
  check(identity !== "", "identity", "must not be empty");
  check(retryPeriodMs > 0, "retryPeriodMs", "must be above 0");
  check(renewDeadlineMs > retryPeriodMs * 1.2, "renewDeadlineMs", "must be above 1.2 times retryPeriodMs");
  check(leaseDurationMs > renewDeadlineMs, "leaseDurationMs", "must be above renewDeadlineMs");
  assertValid("leaderElection", problems);
  return { name, namespace, identity, leaseDurationMs, renewDeadlineMs, retryPeriodMs };
}
