/** What a worker process is asked to do, as JSON in its one argument. */
export type Job =
  | { readonly work: "sync" | "stall"; readonly kubeconfig: string; readonly kind: "nodes" | "widgets" }
  /** The worker syncs, prints the line `ready`, and measures until it has handled this many updates. */
  | { readonly work: "watch"; readonly kubeconfig: string; readonly events: number }
  | { readonly work: "query"; readonly kubeconfig: string }
  /** Prints `ready`, measures the relist that follows, then has each object reconciled ten times. */
  | { readonly work: "churn"; readonly kubeconfig: string }
  | { readonly work: "label"; readonly kubeconfig: string; readonly selector: string; readonly value: string }
  | { readonly work: "place"; readonly file: string };

/** A worker's last line of output. Every side must give the same answer. */
export interface Sample {
  readonly metrics: Readonly<Record<string, number>>;
  readonly answer: string;
}
