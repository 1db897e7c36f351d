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

/** Rewrites what the server says about one request. `code` is absent for a warning. */
export type Explain = (message: string, code?: number) => string;

const textShown = 200;

/** Reads the body of a failed reply, which is plain text when it comes from a proxy or an unserved path. */
export function parseStatus(code: number, body: string, explain: Explain = (message) => message): Status {
  try {
    const reply: unknown = JSON.parse(body);
    if (isRecord(reply) && reply.kind === "Status") {
      const { reason, message, details }: Status = reply;
      const causes = details?.causes?.map((cause) => ({
        ...cause,
        message: cause.message && explain(cause.message),
      }));
      return { code, reason, message: message && explain(message, code), details: { ...details, causes } };
    }
  } catch {
    // Handled as text below.
  }
  const text = explain(body)
    .slice(0, textShown)
    .replace(/[\p{Cc}\s]+/gu, " ");
  return { code, message: `HTTP ${code} ${text.trim()}`.trim() };
}

/** `Retry-After` is a number of seconds or, from some proxies, a date. */
function retryAfterMs(header: string | undefined, { details }: Status): number | undefined {
  if (header && /^\d+$/.test(header)) return Number(header) * 1000;
  if (header?.endsWith("GMT")) return Math.max(0, Date.parse(header) - Date.now()) || 0;
  return details?.retryAfterSeconds === undefined ? undefined : details.retryAfterSeconds * 1000;
}

export function errorFromStatus(action: string, status: Status, retryAfter?: string): ApiError {
  const reason = reasonOf(status);
  const message = reason === "NotServed" ? "the server does not serve it" : (status.message ?? reason);
  return new ApiError(`cannot ${action}: ${message}`, {
    reason,
    code: status.code,
    causes: status.details?.causes,
    retryAfterMs: retryAfterMs(retryAfter, status),
  });
}
