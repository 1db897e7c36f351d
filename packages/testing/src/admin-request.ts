import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import type { ControlPlaneAccess } from "./access.ts";

const timeoutMs = 30_000;

interface Write {
  /** `PATCH` is a server-side apply. */
  readonly method: "POST" | "PATCH";
  readonly body: object;
}

/** One request, and the text of its reply. This package cannot use the client, whose tests use it. */
export async function adminRequest(
  { server, ca, token }: Pick<ControlPlaneAccess, "server" | "ca" | "token">,
  path: string,
  write?: Write,
): Promise<string> {
  const applies = write?.method === "PATCH";
  const outgoing = request(server + path + (applies ? "?fieldManager=kubeloom-testing&force=true" : ""), {
    method: write?.method,
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": applies ? "application/apply-patch+yaml" : "application/json",
    },
    ca,
    agent: false,
    signal: AbortSignal.timeout(timeoutMs),
  }).end(write && JSON.stringify(write.body));
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  const reply = await text(response);
  if ((response.statusCode ?? 500) < 300) return reply;
  const isStatus = response.headers["content-type"] === "application/json";
  const message = isStatus ? (JSON.parse(reply) as { message: string }).message : reply.trim();
  throw new Error(`${path} answered ${response.statusCode}: ${message}`);
}
