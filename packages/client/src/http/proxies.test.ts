import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import path from "node:path";
import tls from "node:tls";
import { inspect } from "node:util";
import { ConfigMap } from "@kubeloom/api/core";
import { findBinaries } from "@kubeloom/testing";
import { afterAll, describe, expect, inject, test } from "vitest";
import { connect } from "../index.ts";
import { kubeconfigFor, listening, newNamespace, openWatch, whoAmI } from "../testing.ts";
import { proxyFromEnvironment } from "./proxy-rules.ts";

const plane = inject("plane");
const { kubectl } = await findBinaries();
const planePort = Number(new URL(plane.server).port);
/** Only the proxies know where this is. */
const hidden = { server: "https://cluster.invalid:6443", "tls-server-name": "kubernetes" };

function join(socket, port) {
  const upstream = net.connect(port, "127.0.0.1").on("error", () => socket.destroy());
  socket.on("error", () => {}).on("close", () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
}

const serverIdentity = { key: readFileSync(path.join(plane.folder, "apiserver.key")), cert: plane.ca };

/** Ends TLS with the API server's certificate, and offers no HTTP/2. */
function tlsFront(port) {
  return listening(tls.createServer(serverIdentity, (socket) => join(socket, port)));
}

async function connectProxy(port = planePort) {
  const targets = [];
  const server = http.createServer().on("connect", ({ url, headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss")}`)
      return void socket.end("HTTP/1.1 407 No\r\n\r\n");
    targets.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    join(socket, port);
  });
  const proxy = await listening(server);
  return { ...proxy, targets, url: `http://me:p%40ss@127.0.0.1:${proxy.port}` };
}

async function httpsProxy() {
  const inner = await connectProxy();
  const front = await tlsFront(inner.port);
  const close = () => [front, inner].forEach((server) => server[Symbol.dispose]());
  return { ...inner, url: `https://me:p%40ss@127.0.0.1:${front.port}`, [Symbol.dispose]: close };
}

async function socksProxy() {
  const targets = [];
  async function serve(socket) {
    const ask = async (...reply) => (socket.write(Buffer.from(reply)), (await once(socket, "data"))[0]);
    await once(socket, "data");
    if (!(await ask(5, 2)).includes("p@ss")) return void socket.end(Buffer.from([1, 1]));
    const request = await ask(1, 0);
    targets.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    join(socket, planePort);
  }
  const proxy = await listening(net.createServer((socket) => void serve(socket)));
  return { ...proxy, targets, url: `socks5://me:p%40ss@127.0.0.1:${proxy.port}` };
}

/** Writes, watches and deletes, and gives what was seen. */
async function exercise(options) {
  using client = await connect(options);
  const metadata = { namespace: await newNamespace(client), name: "a" };
  const { first } = await openWatch(client, ConfigMap, { namespace: metadata.namespace });
  await client.create(ConfigMap, { metadata, data: { text: "naïve" } });
  return [
    (await first).object.data.text,
    await client.delete(ConfigMap, metadata, { dryRun: true }),
    (await client.list(ConfigMap, metadata)).length,
  ];
}
const expected = ["naïve", true, 1];

test.for([connectProxy, httpsProxy, socksProxy])(
  "proxy-url carries requests and watches, and wins over the environment: %o",
  async (start) => {
    using proxy = await start();
    using unused = await connectProxy();
    const kubeconfig = kubeconfigFor(plane, { cluster: { ...hidden, "proxy-url": proxy.url } });
    expect(await exercise({ kubeconfig, env: { HTTPS_PROXY: unused.url, NO_PROXY: "*" } })).toEqual(expected);
    expect([proxy.targets, unused.targets]).toEqual([["cluster.invalid:6443"], []]);
  },
);

test("HTTPS_PROXY is used, except for a server on loopback", async () => {
  using proxy = await connectProxy();
  const env = { HTTPS_PROXY: proxy.url };
  expect(await exercise({ kubeconfig: kubeconfigFor(plane, { cluster: hidden }), env })).toEqual(expected);
  expect(await exercise({ kubeconfig: plane.kubeconfig, env })).toEqual(expected);
  expect(proxy.targets).toEqual(["cluster.invalid:6443"]);
});

test.for([connectProxy, httpsProxy, socksProxy])(
  "a proxy that refuses is named, without its password: %o",
  async (start) => {
    using proxy = await start();
    const cluster = { ...hidden, "proxy-url": proxy.url.replace("p%40ss", "hunter2") };
    using client = await connect({ kubeconfig: kubeconfigFor(plane, { cluster }) });
    const error = await client.list(ConfigMap, { retry: false }).catch((thrown) => thrown);
    expect(error.message).toMatch(/proxy 127\.0\.0\.1:\d+: .*(407|Authentication)/);
    expect(inspect(error, { depth: null })).not.toContain("hunter2");
  },
);

test.for([
  ["https://api.example.com", "example.com", false],
  ["https://example.com", "other.com, EXAMPLE.com", false],
  ["https://example.com", ".example.com", true],
  ["https://api.example.com", "*.example.com", false],
  ["https://notexample.com", "example.com", true],
  ["https://example.com", "example.com:443", false],
  ["https://example.com:6443", "example.com:443", true],
  ["https://192.0.2.7", "192.0.2.0/24", false],
  ["https://192.0.2.7", "192.0.3.0/24,2.7,192.0.2.0/99,192.0.2.0/", true],
  ["https://192.0.2.7:6443", "192.0.2.7:6443", false],
  ["https://[2001:db8::1]", "2001:db8::/32", false],
  ["https://[2001:db8::1]", "[2001:db8:0::1]:443", false],
  ["https://example.com", "*", false],
  ["https://localhost", "", false],
  ["http://example.com", "", false],
])("%s with NO_PROXY=%s goes through https_proxy: %s", ([server, NO_PROXY, proxied]) => {
  expect(proxyFromEnvironment(new URL(server), { https_proxy: "proxy", NO_PROXY })).toBe(
    proxied ? "proxy" : undefined,
  );
});

describe.skipIf(!kubectl)("HTTP/1.1", async () => {
  if (!kubectl) return;
  const child = spawn(kubectl, ["proxy", "--port=0", "--accept-hosts=.*", "--kubeconfig", plane.kubeconfig], {
    env: { HOME: plane.folder },
  });
  afterAll(() => void child.kill());
  const port = Number(/:(\d+)/.exec(String(await once(child.stdout, "data")))[1]);
  const at = (server, cluster) => kubeconfigFor(plane, { cluster: { server, ...cluster } });

  test("kubectl proxy works, over one connection for requests that follow each other", async () => {
    const kubeconfig = at(`http://127.0.0.1:${port}`);
    expect(await exercise({ kubeconfig })).toEqual(expected);
    using client = await connect({ kubeconfig });
    for (let i = 0; i < 10; i++)
      await (i % 2 ? whoAmI(client) : client.list(ConfigMap, { namespace: "absent" }));
    expect(client.stats().connections).toBe(1);
  });

  test("a plain-HTTP server can be behind a proxy", async () => {
    using proxy = await connectProxy(port);
    expect(
      await exercise({ kubeconfig: at("http://cluster.invalid"), env: { HTTP_PROXY: proxy.url } }),
    ).toEqual(expected);
    expect(proxy.targets).toContain("cluster.invalid:80");
  });

  test("a TLS front with no HTTP/2 works", async () => {
    using front = await tlsFront(port);
    expect(await exercise({ kubeconfig: at(`https://127.0.0.1:${front.port}`) })).toEqual(expected);
  });

  test("a quiet watch ends cleanly, and a silent one fails", async () => {
    const sockets = [];
    using wire = await listening(net.createServer((socket) => (sockets.push(socket), join(socket, port))));
    using client = await connect({ kubeconfig: at(`http://127.0.0.1:${wire.port}`), silenceTimeoutMs: 6000 });
    const options = { namespace: await newNamespace(client) };
    const silent = await openWatch(client, ConfigMap, options);
    for (const socket of sockets) socket.cork();
    const failure = silent.first.catch((error) => error.message);
    using direct = await connect({ kubeconfig: at(`http://127.0.0.1:${port}`), silenceTimeoutMs: 9000 });
    const quiet = await openWatch(direct, ConfigMap, options);
    expect([await failure, await quiet.first]).toEqual([expect.stringContaining("went silent"), undefined]);
  });
});

test("a path in the server's URL is kept, and plain HTTP carries no credentials", async () => {
  const seen = [];
  const gateway = http.createServer(
    ({ url, headers }, reply) => (seen.push([url, headers.authorization]), reply.end("<html>")),
  );
  using front = await listening(gateway);
  const kubeconfig = kubeconfigFor(plane, { cluster: { server: `http://127.0.0.1:${front.port}/k8s/c-1/` } });
  using client = await connect({ kubeconfig });
  const read = client.get(ConfigMap, { namespace: "a", name: "b?c#d" }, { retry: false });
  await expect(read).rejects.toThrow("is not the JSON that was asked for");
  expect(seen).toEqual([["/k8s/c-1/api/v1/namespaces/a/configmaps/b%3Fc%23d", undefined]]);
});

test.for(["cluster.invalid", "[::1]:6443"])(
  "a gateway is asked for the host %s as it is written",
  async (host) => {
    const seen = [];
    const gateway = http2.createSecureServer(serverIdentity, ({ authority }, reply) => {
      seen.push(authority);
      reply.writeHead(404).end();
    });
    using front = await listening(gateway);
    using proxy = await connectProxy(front.port);
    const cluster = { ...hidden, server: `https://${host}`, "proxy-url": proxy.url };
    using client = await connect({ kubeconfig: kubeconfigFor(plane, { cluster }) });
    await client.discover(ConfigMap);
    expect(seen).toEqual([host]);
  },
);

test("a connection that we leave is closed even if the other end never closes it", async () => {
  const sockets = [];
  using wire = await listening(net.createServer((socket) => (sockets.push(socket), join(socket, planePort))));
  const kubeconfig = kubeconfigFor(plane, { cluster: { server: `https://127.0.0.1:${wire.port}` } });
  using client = await connect({ kubeconfig, silenceTimeoutMs: 8000 });
  await client.discover(ConfigMap, { priority: true });
  for (const socket of sockets) socket.unpipe().pause();
  await expect(client.discover(ConfigMap, { priority: true, timeoutMs: 50 })).rejects.toThrow("no answer");
  await expect.poll(() => client.stats().connections).toBe(0);
});
