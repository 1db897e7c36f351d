import type { InventoryProblem, ProblemReason } from "./problems.ts";

/** A problem that left nothing to return. */
export class InventoryError extends Error {
  override readonly name = "InventoryError";
  readonly reason: ProblemReason;
  readonly problem: InventoryProblem;

  constructor(problem: InventoryProblem) {
    super(problem.message);
    this.reason = problem.reason;
    this.problem = problem;
  }
}

export function isInventoryError(error: unknown): error is InventoryError {
  return error instanceof Error && error.name === "InventoryError";
}

export type ReleaseSourceErrorReason = "RateLimited" | "Unauthorized" | "Unreachable" | "Unreadable";

/** Releases could not be read. Unlike a provider with no repository, this always ends the call. */
export class ReleaseSourceError extends Error {
  override readonly name = "ReleaseSourceError";
  readonly reason: ReleaseSourceErrorReason;
  /** How long to wait, when rate limited. */
  readonly retryAfterMs: number | undefined;

  constructor(
    message: string,
    details: { reason: ReleaseSourceErrorReason; retryAfterMs?: number; cause?: unknown },
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.reason = details.reason;
    this.retryAfterMs = details.retryAfterMs;
  }
}

export function isReleaseSourceError(error: unknown): error is ReleaseSourceError {
  return error instanceof Error && error.name === "ReleaseSourceError";
}
