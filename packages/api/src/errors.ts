/** Why a request failed: the server's own reasons, then those that the client finds out by itself. */
export type ApiErrorReason =
  | "AlreadyExists"
  | "BadRequest"
  | "Conflict"
  | "Expired"
  | "Forbidden"
  | "InternalError"
  | "Invalid"
  | "MethodNotAllowed"
  | "NotAcceptable"
  | "NotFound"
  | "RequestEntityTooLarge"
  | "ServerTimeout"
  | "ServiceUnavailable"
  | "Timeout"
  | "TooManyRequests"
  | "Unauthorized"
  | "UnsupportedMediaType"
  | "Unknown"
  /** The server does not serve this kind in this version. */
  | "NotServed"
  /** A reply, or one object in it, is larger than the client accepts. */
  | "ReplyTooLarge"
  /** No answer came: the connection failed, broke or went silent. */
  | "Unreachable";

export interface StatusCause {
  readonly reason?: string;
  readonly message?: string;
  readonly field?: string;
}

export interface ApiErrorDetails {
  readonly reason: ApiErrorReason;
  readonly code?: number;
  readonly causes?: readonly StatusCause[];
  readonly retryAfterMs?: number;
  readonly cause?: unknown;
}

/** A request to the API server failed. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly reason: ApiErrorReason;
  /** The HTTP status, if the server answered. */
  readonly code: number | undefined;
  readonly causes: readonly StatusCause[];
  /** How long the server asked us to wait. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, { reason, code, causes = [], retryAfterMs, cause }: ApiErrorDetails) {
    super(message, cause === undefined ? undefined : { cause });
    this.reason = reason;
    this.code = code;
    this.causes = causes;
    this.retryAfterMs = retryAfterMs;
  }
}

export interface FieldProblem {
  /** A path such as `spec.selector.matchExpressions[0].operator`; empty for the whole value. */
  readonly field: string;
  readonly message: string;
}

const problemsShown = 10;

/** Input was refused before anything was done with it. */
export class ValidationError extends Error {
  override readonly name = "ValidationError";
  readonly reason = "Invalid";
  /** What was checked, such as `NodePolicy gpu`. */
  readonly subject: string;
  readonly problems: readonly FieldProblem[];

  constructor(subject: string, problems: readonly FieldProblem[]) {
    const lines = problems
      .slice(0, problemsShown)
      .map(({ field, message }) => (field ? `${field}: ${message}` : message));
    if (problems.length > problemsShown) lines.push(`and ${problems.length - problemsShown} more`);
    super(`${subject} is invalid: ${lines.join("; ")}`);
    this.subject = subject;
    this.problems = problems;
  }
}

/** Throws a {@link ValidationError} if there are any problems. */
export function assertValid(subject: string, problems: readonly FieldProblem[]): void {
  if (problems.length > 0) throw new ValidationError(subject, problems);
}

// Errors are recognised by name: `instanceof` fails when this package is installed twice.
function isNamed(error: unknown, name: string): boolean {
  return typeof error === "object" && error !== null && "name" in error && error.name === name;
}

/** Whether `error` is an {@link ApiError}, and has one of `reasons` if any are given. */
export function isApiError<Reason extends ApiErrorReason>(
  error: unknown,
  ...reasons: Reason[]
): error is ApiError & { readonly reason: Reason } {
  if (!isNamed(error, "ApiError")) return false;
  return reasons.length === 0 || reasons.some((reason) => reason === (error as ApiError).reason);
}

export function isValidationError(error: unknown): error is ValidationError {
  return isNamed(error, "ValidationError");
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
