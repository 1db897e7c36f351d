/** Thrown by a reconciler when trying again cannot help. The object is reconciled again when it changes. */
export class TerminalError extends Error {
  override readonly name = "TerminalError";
}

/** A cache was read before its first sync, when it would have looked empty. */
export class NotSyncedError extends Error {
  override readonly name = "NotSyncedError";
}
