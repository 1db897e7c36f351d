import { ApiError, type ApiErrorReason, isRecord, type StatusCause } from "@kubeloom/api";

/** The server's description of a failure. */
export interface Status {
  readonly code?: number;
  readonly reason?: string;
  readonly message?: string;
  readonly details?: {
    readonly name?: string;
    readonly causes?: readonly StatusCause[];
    readonly retryAfterSeconds?: number;
  };
}

const reasonsByCode: Partial<Record<number, ApiErrorReason>> = {
  400: "BadRequest",
  401: "Unauthorized",
  403: "Forbidden",
  405: "MethodNotAllowed",
  406: "NotAcceptable",
  409: "Conflict",
  410: "Expired",
  413: "RequestEntityTooLarge",
  415: "UnsupportedMediaType",
  422: "Invalid",
  429: "TooManyRequests",
  500: "InternalError",
  503: "ServiceUnavailable",
  504: "Timeout",
};

function reasonOf({ code = 0, reason, details }: Status): ApiErrorReason {
  // A missing object is named in the details; a path that nothing serves has none.
  if (code === 404) return details?.name ? "NotFound" : "NotServed";
  if (reason === "AlreadyExists" || reason === "ServerTimeout") return reason;
  return reasonsByCode[code] ?? "Unknown";
}

/** Reads the body of a failed reply, which is plain text when it comes from a proxy or an unserved path. */
export function parseStatus(code: number, body: string): Status {
  try {
    const status: unknown = JSON.parse(body);
    if (isRecord(status) && status.kind === "Status") return { ...status, code };
  } catch {
    // Handled as text below.
  }
  return { code, message: `HTTP ${code} ${body.trim().slice(0, 200)}`.trim() };
}

export function errorFromStatus(action: string, status: Status, retryAfter?: string): ApiError {
  const reason = reasonOf(status);
  const seconds = /^\d+$/.test(retryAfter ?? "") ? Number(retryAfter) : status.details?.retryAfterSeconds;
  const message = reason === "NotServed" ? "the server does not serve it" : (status.message ?? reason);
  return new ApiError(`cannot ${action}: ${message}`, {
    reason,
    code: status.code,
    causes: status.details?.causes,
    retryAfterMs: seconds === undefined ? undefined : seconds * 1000,
  });
}
