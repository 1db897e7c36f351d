/** Thrown by a reconciler when trying again cannot help. The object is reconciled again when it changes. */
export class TerminalError extends Error {
  override readonly name = "TerminalError";
  readonly reason = "Terminal";
}

/** A cache was read before its first sync, or did not catch up in time. `cause` is what holds it up. */
export class NotSyncedError extends Error {
  override readonly name = "NotSyncedError";
  readonly reason = "NotSynced";
}

/** Why a run's signal was aborted, and what its client then rejects with. */
export class RunAbortedError extends Error {
  override readonly name = "RunAbortedError";
  readonly reason: "LeaseLost" | "Stopped";

  constructor(message: string, reason: RunAbortedError["reason"]) {
    super(message);
    this.reason = reason;
  }
}

// By name, since `instanceof` fails when this package is installed twice.
function guard<E extends Error>(name: E["name"]): (error: unknown) => error is E {
  return (error): error is E => error instanceof Error && error.name === name;
}

export const isTerminalError = guard<TerminalError>("TerminalError");
export const isNotSyncedError = guard<NotSyncedError>("NotSyncedError");
export const isRunAbortedError = guard<RunAbortedError>("RunAbortedError");
