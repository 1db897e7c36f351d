import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { SecureContext } from "node:tls";
import { messageOf } from "@kubeloom/api";
import type { Call } from "../call.ts";
import type { Body } from "./body.ts";

export interface Endpoint {
  readonly url: URL;
  readonly proxy: URL | undefined;
  /** The name to expect in the server's certificate, if not the URL's. */
  readonly serverName: string | undefined;
  readonly insecure: boolean;
}

/** Who asks, and whom they trust. */
export interface Identity {
  readonly headers: Readonly<OutgoingHttpHeaders>;
  readonly secureContext: SecureContext;
  /** Equal for identities that can share a connection. */
  readonly tlsKey: string;
}

export interface HttpRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Marks a watch, and says how long the server should keep it open at most. */
  readonly watchSeconds?: number;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Body;
}

export interface ConnectionOptions {
  readonly url: URL;
  readonly silenceTimeoutMs: number;
  readonly onSilence: () => void;
}

/** One socket, speaking either version of HTTP. */
export interface Connection {
  readonly hasRoom: boolean;
  /** Resolves once the reply's headers have come. Cancelling the call also fails the reply's body. */
  send(request: HttpRequest, identity: Identity, call: Call): Promise<HttpReply>;
  /** Takes no more requests, and closes after those in flight. */
  retire(): void;
}

/** A failure before the server could act on the request, so that any request may be sent again. */
export class NotSentError extends Error {
  /** False if trying again cannot help, as with a certificate that is not trusted. */
  readonly transient: boolean;

  constructor(cause: unknown, { transient }: { readonly transient: boolean }) {
    // Connecting to a name with several addresses fails with one error for each.
    super((cause instanceof AggregateError ? cause.errors : [cause]).map(messageOf).join(", "), { cause });
    this.transient = transient;
  }
}

/** A server behind a gateway has a path of its own, which goes before each request's. */
export function fullPath(
  { pathname }: URL,
  { path, watchSeconds }: HttpRequest,
  maxSeconds = Infinity,
): string {
  const prefix = pathname.endsWith("/") ? pathname.slice(0, -1) : pathname;
  return prefix + path + (watchSeconds ? `&timeoutSeconds=${Math.min(watchSeconds, maxSeconds)}` : "");
}

export function silenceError(timeoutMs: number): Error {
  return new Error(`the connection went silent (nothing came for up to ${timeoutMs} ms)`);
}
