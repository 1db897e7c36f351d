import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";

/** How to reach a control plane as its administrator. Plain data, so it can be handed to test workers. */
export interface ControlPlaneAccess {
  readonly server: string;
  /** The certificate to trust, as PEM. */
  readonly ca: string;
  readonly token: string;
  /** The path of a kubeconfig file with all of the above. */
  readonly kubeconfig: string;
}

const timeoutMs = 30_000;

/** A GET, or a server-side apply if there is a body. This package cannot use the client, whose tests use it. */
export async function adminRequest(
  { server, ca, token }: Omit<ControlPlaneAccess, "kubeconfig">,
  path: string,
  body?: object,
): Promise<{ status: number; text: string }> {
  const outgoing = request(server + path, {
    method: body ? "PATCH" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/apply-patch+yaml" },
    ca,
    agent: false,
    signal: AbortSignal.timeout(timeoutMs),
  }).end(body && JSON.stringify(body));
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  return { status: response.statusCode ?? 0, text: await text(response) };
}
