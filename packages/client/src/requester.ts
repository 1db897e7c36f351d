import { ApiError, isApiError, messageOf, type RequestOptions } from "@kubeloom/api";
import type { CredentialCache } from "./auth/credential-cache.ts";
import type { Credentials } from "./auth/credentials.ts";
import { Call } from "./call.ts";
import type { Body } from "./http/body.ts";
import type { HttpRequest } from "./http/connection.ts";
import { gunzipped } from "./http/gunzip.ts";
import type { Pool } from "./http/pool.ts";
import { parseJson, TooLargeError } from "./json/parse.ts";
import { hideAuthorization } from "./redact.ts";
import { retryDelayMs } from "./retry.ts";
import { errorFromStatus, type Explain, parseStatus } from "./status.ts";
import type { Throttle } from "./throttle.ts";

export interface ApiRequest extends HttpRequest {
  /** Completes "cannot …" in an error, such as `list nodes`. */
  readonly action: string;
  /** Whether sending it twice has the same effect, and gets the same answer, as sending it once. */
  readonly idempotent: boolean;
  readonly explain?: Explain;
}

/** A reply that is read as it arrives. */
export interface OpenReply {
  readonly body: Body;
  readonly call: Call;
  /** What to throw for an error that came while reading. */
  readonly failure: (error: unknown) => unknown;
  readonly close: () => void;
}

interface Parts {
  readonly server: string;
  readonly pool: Pool;
  readonly priorityPool: Pool;
  readonly credentials: CredentialCache;
  readonly throttle: Throttle;
  readonly timeoutMs: number;
  readonly maxObjectBytes: number;
  readonly onWarningHeader: (header: string) => void;
  readonly onAttempt: () => void;
  readonly onRetry: (error: ApiError, delayMs: number) => void;
}

const readingStopped = new Error("the reply is no longer read");

/** Turns HTTP exchanges into JSON or an `ApiError`, with credentials and retries, within a deadline. */
export class Requester {
  readonly #parts: Parts;
  readonly #calls = new Set<Call>();
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async json(request: ApiRequest, options: RequestOptions): Promise<unknown> {
    const call = this.#begin(request, options);
    try {
      return await this.#exchange(call, {
        request,
        options,
        read: async (body) => parseJson(await this.#text(body, call)),
      });
    } finally {
      this.#end(call);
    }
  }

  /** Retries only until the reply begins. The caller must close it. */
  async open(request: ApiRequest, options: RequestOptions): Promise<OpenReply> {
    const call = this.#begin(request, options);
    const close = () => {
      call.cancel(readingStopped);
      this.#end(call);
    };
    try {
      const body = await this.#exchange(call, { request, options, read: (unread) => unread });
      return { body, call, close, failure: (error) => this.#failure(error, call, 200) };
    } catch (error) {
      close();
      throw error;
    }
  }

  close(): void {
    this.#closed = true;
    for (const call of this.#calls) call.cancel(closedError(call.action));
    this.#parts.pool.close();
    this.#parts.priorityPool.close();
  }

  #begin({ action }: ApiRequest, { signal, timeoutMs = this.#parts.timeoutMs }: RequestOptions): Call {
    if (this.#closed) throw closedError(action);
    const call = new Call(action, timeoutMs, signal);
    this.#calls.add(call);
    return call;
  }

  #end(call: Call): void {
    call.release();
    this.#calls.delete(call);
  }

  async #exchange<T>(
    call: Call,
    {
      request,
      options,
      read,
    }: { request: ApiRequest; options: RequestOptions; read: (body: Body) => T | Promise<T> },
  ): Promise<T> {
    const { credentials: cache, throttle, onRetry } = this.#parts;
    const throttled = !options.priority && !request.watchSeconds;
    let refreshed = false;
    for (let attempt = 1; ; attempt++) {
      const turn = throttled ? throttle.enter(call) : undefined;
      if (turn) await turn;
      let credentials;
      let failure;
      try {
        credentials = cache.ready() ?? (await this.#authenticate(call, cache.renew()));
        return await read(await this.#send(request, credentials, { call, priority: options.priority }));
      } catch (error) {
        failure = this.#failure(error, call);
      } finally {
        if (throttled) throttle.leave();
      }
      if (call.cancelled || !isApiError(failure)) throw failure;

      if (failure.code === 401 && credentials && !refreshed) {
        refreshed = true;
        if (await this.#authenticate(call, cache.replace(credentials))) continue;
      }
      const delayMs =
        options.retry === false ? undefined : retryDelayMs(failure, attempt, request.idempotent);
      // The failure says more than the timeout that waiting would end in.
      if (delayMs === undefined || delayMs >= call.remainingMs) throw failure;
      onRetry(failure, delayMs);
      await call.sleep(delayMs);
    }
  }

  #authenticate<T>(call: Call, step: Promise<T>): Promise<T> {
    const explained = step.catch((cause: unknown) => {
      const message = `cannot ${call.action}: no credentials: ${messageOf(cause)}`;
      throw new ApiError(message, { reason: "Unauthorized", cause });
    });
    return call.wait(explained, "no credentials");
  }

  async #send(
    request: ApiRequest,
    credentials: Credentials,
    { call, priority }: { call: Call; priority: boolean | undefined },
  ): Promise<Body> {
    const { pool, priorityPool, onAttempt, onWarningHeader } = this.#parts;
    onAttempt();
    const { status, headers, ...reply } = await (priority ? priorityPool : pool).send(
      request,
      credentials,
      call,
    );
    const body = headers["content-encoding"] === "gzip" ? gunzipped(reply.body) : reply.body;
    if (headers.warning) onWarningHeader(request.explain?.(headers.warning) ?? headers.warning);
    if (status >= 200 && status < 300) return body;
    const text = hideAuthorization(await this.#text(body, call), credentials.authorization);
    throw errorFromStatus(request.action, parseStatus(status, text, request.explain), headers["retry-after"]);
  }

  async #text(body: Body, call: Call): Promise<string> {
    const { maxObjectBytes } = this.#parts;
    const chunks = [];
    let bytes = 0;
    for (let more; (more = await body.read()).length > 0;) {
      for (const chunk of more) bytes += chunk.length;
      chunks.push(...more);
      if (bytes > maxObjectBytes) {
        call.cancel(this.#failure(new TooLargeError("the reply", maxObjectBytes), call));
        call.throwIfCancelled();
      }
    }
    return (chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, bytes)).toString();
  }

  #failure(cause: unknown, call: Call, code?: number): unknown {
    if (call.cancelled) return call.reason;
    if (isApiError(cause)) return cause;
    const message = `cannot ${call.action} at ${this.#parts.server}: ${messageOf(cause)}`;
    return new ApiError(message, {
      reason: cause instanceof TooLargeError ? "ReplyTooLarge" : "Unreachable",
      code,
      cause,
    });
  }
}

function closedError(action: string): ApiError {
  return new ApiError(`cannot ${action}: the client is closed`, { reason: "Unreachable" });
}
