import { setMaxListeners } from "node:events";
import type { Readable } from "node:stream";
import { ApiError, isApiError, messageOf, type RequestOptions } from "@kubeloom/api";
import { LineSplitter } from "./lines.ts";
import { errorFromStatus, parseStatus } from "./status.ts";
import { Cancellation, type HttpRequest, type Transport } from "./transport.ts";

export interface ApiRequest extends HttpRequest {
  /** Completes "cannot …" in an error, such as `list nodes`. */
  readonly action: string;
}

interface StreamOptions extends RequestOptions {
  /** How long the stream may last once it is open. */
  readonly lifetimeMs: number;
  readonly onOpen?: () => void;
}

const warningsRemembered = 1000;

function readText(body: Readable): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    body.on("data", (chunk: Buffer) => chunks.push(chunk));
    body.on("end", () => resolve(Buffer.concat(chunks).toString()));
    body.on("error", reject);
    body.on("close", () => body.readableEnded || reject(new Error("the connection closed")));
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new Error("the reply was cut short or is not JSON");
  }
}

/** The deadline and abort signal of one request. */
class Limits {
  readonly cancellation = new Cancellation();
  readonly #action: string;
  readonly #signal: AbortSignal | undefined;
  readonly #abort = () => this.cancellation.cancel(this.#signal?.reason);
  #timer: NodeJS.Timeout | undefined;

  constructor(action: string, timeoutMs: number, signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    this.#action = action;
    this.#signal = signal;
    if (signal) {
      // One signal often covers many requests at once, which Node would report as a leak.
      setMaxListeners(0, signal);
      signal.addEventListener("abort", this.#abort);
    }
    this.expireIn(timeoutMs);
  }

  expireIn(timeoutMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const message = `cannot ${this.#action}: no answer within ${timeoutMs} ms`;
      this.cancellation.cancel(new ApiError(message, { reason: "Timeout" }));
    }, timeoutMs);
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener("abort", this.#abort);
  }
}

/** Turns HTTP exchanges into JSON or an `ApiError`, within a deadline. */
export class Requester {
  readonly #transport: Transport;
  readonly #timeoutMs: number;
  readonly #warn: (message: string) => void;
  readonly #warned = new Set<string>();

  constructor(transport: Transport, options: { timeoutMs: number; warn: (message: string) => void }) {
    this.#transport = transport;
    this.#timeoutMs = options.timeoutMs;
    this.#warn = options.warn;
  }

  async json(request: ApiRequest, { signal, timeoutMs = this.#timeoutMs }: RequestOptions): Promise<unknown> {
    const limits = new Limits(request.action, timeoutMs, signal);
    try {
      return parseJson(await readText(await this.#open(request, limits)));
    } catch (error) {
      throw this.#explain(error, request, limits);
    } finally {
      limits.release();
    }
  }

  /** A reply with one JSON value per line. Each batch holds the values that arrived together. */
  async *jsonLines(request: ApiRequest, options: StreamOptions): AsyncGenerator<unknown[]> {
    const limits = new Limits(request.action, options.timeoutMs ?? this.#timeoutMs, options.signal);
    try {
      const body = await this.#open(request, limits);
      limits.expireIn(options.lifetimeMs);
      options.onOpen?.();
      const splitter = new LineSplitter();
      for await (const chunk of body) yield splitter.push(chunk as Buffer).map(parseJson);
      if (splitter.midLine || limits.cancellation.reason) throw new Error("the reply was cut short");
    } catch (error) {
      throw this.#explain(error, request, limits);
    } finally {
      limits.release();
    }
  }

  async #open(request: ApiRequest, limits: Limits): Promise<Readable> {
    const { status, headers, body } = await this.#transport.send(request, limits.cancellation);
    if (headers.warning) this.#report(String(headers.warning));
    if (status >= 200 && status < 300) return body;
    throw errorFromStatus(request.action, parseStatus(status, await readText(body)), headers["retry-after"]);
  }

  #report(header: string): void {
    for (const [, quoted = ""] of header.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      if (this.#warned.has(quoted)) continue;
      if (this.#warned.size === warningsRemembered) this.#warned.clear();
      this.#warned.add(quoted);
      this.#warn(quoted.replace(/\\(.)/g, "$1"));
    }
  }

  #explain(error: unknown, { action }: ApiRequest, { cancellation }: Limits): unknown {
    if (cancellation.reason) return cancellation.reason.error;
    if (isApiError(error)) return error;
    // Node wraps a failed connection in "The pending stream has been canceled".
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const message = `cannot ${action} at ${this.#transport.server}: ${messageOf(cause)}`;
    return new ApiError(message, { reason: "Unreachable", cause });
  }
}
