import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { unescape } from "node:querystring";
import tls from "node:tls";
import { messageOf } from "@kubeloom/api";
import { addressOf } from "./address.ts";
import { type Endpoint, type Identity, NotSentError } from "./connection.ts";

/** How to reach the server, and what ends the attempt. */
interface Route {
  readonly target: URL;
  /** As in kubectl, the cluster's TLS settings hold for an HTTPS proxy too. */
  readonly trust: Pick<tls.ConnectionOptions, "secureContext" | "rejectUnauthorized">;
  readonly signal: AbortSignal;
}

/** Sockets with TLS on top, which closes them in turn. Destroying one from under it can crash Node. */
const wrapped = new WeakSet<object>();

/** A call's timer keeps the process alive while it lasts, so no socket needs to. */
function adopt<S extends net.Socket>(socket: S, signal: AbortSignal): S {
  signal.addEventListener("abort", () => wrapped.has(socket) || socket.destroy());
  // Whoever is using the socket sees its errors too.
  return socket.on("error", () => {}).unref();
}

async function openTcp(url: URL, signal: AbortSignal): Promise<net.Socket> {
  const socket = adopt(
    net.connect({ ...addressOf(url), noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 }),
    signal,
  );
  await once(socket, "connect", { signal });
  return socket;
}

async function startTls(
  options: tls.ConnectionOptions & { host: string; socket: net.Socket },
  signal: AbortSignal,
): Promise<tls.TLSSocket> {
  // The certificate is checked against `host`. An address may not be sent as a server name.
  const servername = net.isIP(options.host) ? undefined : options.host;
  const socket = adopt(tls.connect({ ...options, servername }), signal);
  wrapped.add(options.socket);
  await once(socket, "secureConnect", { signal }).catch((error: unknown) => {
    throw new NotSentError(error, { transient: !socket.authorizationError });
  });
  return socket;
}

async function httpTunnel(proxy: URL, { target, trust, signal }: Route): Promise<net.Socket> {
  const tcp = await openTcp(proxy, signal);
  const socket =
    proxy.protocol === "https:"
      ? await startTls({ ...trust, socket: tcp, host: addressOf(proxy).host }, signal)
      : tcp;
  const authority = `${target.hostname}:${addressOf(target).port}`;
  const login = Buffer.from(`${unescape(proxy.username)}:${unescape(proxy.password)}`).toString("base64");
  const request = http.request({
    createConnection: () => socket,
    method: "CONNECT",
    path: authority,
    headers: {
      host: authority,
      connection: "keep-alive",
      ...(proxy.username && { "proxy-authorization": `Basic ${login}` }),
    },
  });
  request.on("error", () => {}).end();
  const [{ statusCode = 0 }] = (await once(request, "connect", { signal })) as [http.IncomingMessage];
  if (statusCode >= 200 && statusCode < 300) return socket;
  throw new NotSentError(`it answered HTTP ${statusCode}`, { transient: statusCode >= 500 });
}

async function socksTunnel(proxy: URL, { target, signal }: Route): Promise<net.Socket> {
  const { SocksClient } = await import("socks");
  signal.throwIfAborted();
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    proxy: {
      ...addressOf(proxy),
      type: 5,
      userId: unescape(proxy.username),
      password: unescape(proxy.password),
    },
    destination: addressOf(target),
    existing_socket: await openTcp(proxy, signal),
  });
  return socket;
}

async function tunnel(proxy: URL, route: Route): Promise<net.Socket> {
  try {
    return await (proxy.protocol.startsWith("socks") ? socksTunnel : httpTunnel)(proxy, route);
  } catch (error) {
    // Only the message is kept: the SOCKS client's errors carry the proxy's password.
    const transient = !(error instanceof NotSentError) || error.transient;
    throw new NotSentError(`proxy ${proxy.host}: ${messageOf(error)}`, { transient });
  }
}

/** A socket that is ready for HTTP. `signal` destroys it, even later. */
export async function dial(
  { url, proxy, serverName, insecure }: Endpoint,
  { secureContext }: Identity,
  signal: AbortSignal,
): Promise<{ readonly socket: net.Socket; readonly speaksHttp2: boolean }> {
  const trust = { secureContext, rejectUnauthorized: !insecure };
  const plain = await (proxy ? tunnel(proxy, { target: url, trust, signal }) : openTcp(url, signal));
  if (url.protocol === "http:") return { socket: plain, speaksHttp2: false };
  const host = serverName || addressOf(url).host;
  const socket = await startTls({ ...trust, socket: plain, host, ALPNProtocols: ["h2", "http/1.1"] }, signal);
  return { socket, speaksHttp2: socket.alpnProtocol === "h2" };
}
