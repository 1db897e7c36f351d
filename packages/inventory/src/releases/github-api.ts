import { setTimeout } from "node:timers/promises";
import { messageOf } from "@kubeloom/api";
import { ReleaseSourceError } from "../errors.ts";
import { readText } from "./document.ts";
import type { ReadOptions } from "./source.ts";

export interface GitHubOptions {
  /** Sent to the origin of `apiUrl` and nowhere else. Default: `$GITHUB_TOKEN`. */
  readonly token?: string;
  /** Default: `https://api.github.com`. */
  readonly apiUrl?: string;
  /** The deadline of each request. Default: 30 s. */
  readonly timeoutMs?: number;
}

interface Request extends ReadOptions {
  readonly accept: string;
  readonly maxMegabytes: number;
}

interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

const retryPausesMs = [200, 1000];

/** GitHub answers 403 or 429 for both its hourly limit and its secondary ones. */
function rateLimitWaitMs({ status, headers, text }: Reply): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const retryAfter = Number(headers.get("retry-after"));
  if (retryAfter > 0) return retryAfter * 1000;
  const spent = headers.get("x-ratelimit-remaining") === "0";
  const resetMs = Number(headers.get("x-ratelimit-reset")) * 1000;
  if (spent && resetMs > 0) return Math.max(0, resetMs - Date.now());
  return spent || status === 429 || /rate limit/i.test(text) ? 60_000 : undefined;
}

function refusal(url: URL, reply: Reply, authorized: boolean): ReleaseSourceError {
  const what = `cannot read ${url.origin}${url.pathname}`;
  const retryAfterMs = rateLimitWaitMs(reply);
  if (retryAfterMs !== undefined) {
    const wait = `try again in ${Math.max(1, Math.ceil(retryAfterMs / 60_000))} min`;
    const advice = authorized ? wait : `${wait}, or set GITHUB_TOKEN for a higher limit`;
    return new ReleaseSourceError(`${what}: GitHub's rate limit is reached; ${advice}`, {
      reason: "RateLimited",
      retryAfterMs,
    });
  }
  const denied = reply.status === 401 || reply.status === 403;
  const advice = denied ? "; check GITHUB_TOKEN" : "";
  return new ReleaseSourceError(`${what}: GitHub answered ${reply.status}${advice}`, {
    reason: denied ? "Unauthorized" : "Unreadable",
  });
}

export function createGitHubApi(options: GitHubOptions) {
  const { apiUrl = "https://api.github.com", timeoutMs = 30_000 } = options;
  const token = (options.token ?? process.env.GITHUB_TOKEN)?.trim();
  const base = URL.canParse(apiUrl) ? new URL(apiUrl.replace(/\/?$/, "/")) : undefined;
  if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
    throw new TypeError("the GitHub API's URL must be an http or https URL without credentials");
  }
  const { origin } = base;
  const isAuthorized = (url: URL) => Boolean(token) && url.origin === origin;

  async function send(url: URL, { accept, maxMegabytes, signal }: Request): Promise<Reply> {
    // fetch would refuse it too, with the token in its message.
    if (token && !/^[!-~]+$/.test(token)) {
      throw new ReleaseSourceError("the GitHub token has characters that no token has", {
        reason: "Unauthorized",
      });
    }
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      // fetch follows redirects, and drops the token when one leaves the origin.
      const { status, headers, body } = await fetch(url, {
        headers: {
          accept,
          "user-agent": "kubeloom",
          ...(isAuthorized(url) && { authorization: `Bearer ${token}` }),
        },
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
      return { status, headers, text: body ? await readText(body, maxMegabytes) : "" };
    } catch (cause) {
      signal?.throwIfAborted();
      const failure = cause instanceof Error ? cause.cause : undefined;
      const why = deadline.aborted
        ? `no answer within ${timeoutMs} ms`
        : messageOf(failure ?? cause) || "no connection";
      const reason = deadline.aborted || failure ? "Unreachable" : "Unreadable";
      throw new ReleaseSourceError(`cannot read ${url.origin}${url.pathname}: ${why}`, { reason, cause });
    }
  }

  async function read(url: URL, request: Request): Promise<Reply | undefined> {
    let reply = await send(url, request);
    for (const pauseMs of retryPausesMs) {
      if (reply.status < 500) break;
      await setTimeout(pauseMs);
      reply = await send(url, request);
    }
    if (reply.status === 404) return undefined;
    if (reply.status !== 200) throw refusal(url, reply, Boolean(token));
    return reply;
  }

  // GitHub asks for one request at a time, and for none once a limit is hit: those that wait fail with the one ahead.
  let last: Promise<unknown> | undefined;
  return {
    base,
    isAuthorized,
    /** `undefined` for a 404. */
    get(url: URL, request: Request): Promise<Reply | undefined> {
      const turn = Promise.resolve(last).catch((error: unknown) => {
        if (error instanceof ReleaseSourceError) throw error;
      });
      const reply = turn
        .then(() => read(url, request))
        .finally(() => {
          if (last === reply) last = undefined;
        });
      last = reply;
      return reply;
    },
  };
}

export type GitHubApi = ReturnType<typeof createGitHubApi>;
