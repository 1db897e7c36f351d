export type NodeErrorReason =
  /** A label, annotation or taint is there already, and may not be overwritten. */
  | "AlreadyExists"
  | "TaintNotFound"
  /** Nodes did not meet a condition in time. */
  | "Timeout"
  /** Another maintenance has the node cordoned, or this one has left a node so that is no longer selected. */
  | "UnderMaintenance";

/** The state of a node is not what a call needs. */
export class NodeError extends Error {
  override readonly name = "NodeError";
  readonly reason: NodeErrorReason;

  constructor(reason: NodeErrorReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function isNodeError(error: unknown): error is NodeError {
  return error instanceof Error && error.name === "NodeError";
}
