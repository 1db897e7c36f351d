import type { ApiError } from "@kubeloom/api";
import { NotSentError } from "./http/connection.ts";
import { backoffMs } from "./wait.ts";

/** When the server turns a request away or names a time, as in client-go. */
const maxPacedRetries = 10;
/** When something broke. Few, so that a command on a cluster that is down fails within about a second. */
const maxFaultRetries = 3;

/** Answers that the caller has to act on, whatever `Retry-After` says. */
const callersCauses = new Set(["DisruptionBudget", "ResourceVersionTooLarge"]);

function retriesAllowed(error: ApiError, idempotent: boolean): number {
  const { reason, code = 0, causes, cause, retryAfterMs } = error;
  if (cause instanceof NotSentError) return cause.transient ? maxFaultRetries : 0;
  if (causes.some((candidate) => callersCauses.has(candidate.reason ?? ""))) return 0;
  // The server turns these away before it acts on them.
  if (code === 429) return maxPacedRetries;
  if (!idempotent) return 0;
  if (code >= 500 && retryAfterMs !== undefined) return maxPacedRetries;
  return reason === "Unreachable" || [502, 503, 504].includes(code) ? maxFaultRetries : 0;
}

/** How long to wait after this failed attempt (the first is 1), or `undefined` to give up. */
export function retryDelayMs(error: ApiError, attempt: number, idempotent: boolean): number | undefined {
  if (attempt > retriesAllowed(error, idempotent)) return undefined;
  if (error.retryAfterMs) return error.retryAfterMs * (1 + Math.random() / 4);
  return backoffMs(attempt, 200, 5000);
}
