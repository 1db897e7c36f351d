/** `connect` found no cluster to talk to, or its kubeconfig cannot be used. */
export class KubeconfigError extends Error {
  override readonly name = "KubeconfigError";
  readonly reason: "NotFound" | "Invalid";

  constructor(message: string, reason: KubeconfigError["reason"] = "Invalid") {
    super(message);
    this.reason = reason;
  }
}

export function isKubeconfigError(error: unknown): error is KubeconfigError {
  return error instanceof Error && error.name === "KubeconfigError";
}
