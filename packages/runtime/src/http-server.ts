import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, ValidationError } from "@kubeloom/api";
import type { Metrics } from "./metrics.ts";
import type { Probes } from "./probes.ts";

export interface HttpAddress {
  /** Absent for every interface. */
  readonly host: string | undefined;
  readonly port: number;
}

export interface HttpServer {
  readonly url: string;
  close(): Promise<void>;
}

export function parseAddress(text: string): HttpAddress {
  const [, ipv6, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d{1,5})$/.exec(text) ?? [];
  if (Number(port) <= 65_535) return { host: ipv6 ?? (host || undefined), port: Number(port) };
  throw new ValidationError(`the HTTP address ${JSON.stringify(text)}`, [
    { field: "", message: "must be host:port or :port" },
  ]);
}

export async function startHttpServer(
  address: HttpAddress,
  probes: Probes,
  metrics: Metrics,
): Promise<HttpServer> {
  async function answer(path: string | undefined): Promise<{ status: number; body: string; type?: string }> {
    if (path === "/metrics") return { status: 200, body: await metrics.render(), type: metrics.contentType };
    if (path !== "/healthz" && path !== "/readyz") return { status: 404, body: "not found\n" };
    const problems = await probes.problems(path === "/healthz" ? "healthz" : "readyz");
    return problems.length === 0
      ? { status: 200, body: "ok" }
      : { status: 500, body: `${problems.join("\n")}\n` };
  }

  const server = createServer((request, response) => {
    void answer(request.url?.split("?")[0])
      .catch((error: unknown) => ({ status: 500, body: `${messageOf(error)}\n`, type: undefined }))
      .then(({ status, body, type = "text/plain; charset=utf-8" }) => {
        response.writeHead(status, { "content-type": type, "x-content-type-options": "nosniff" }).end(body);
      });
  });
  await once(server.listen(address), "listening").catch((cause: unknown) => {
    throw new Error(`cannot serve probes and metrics: ${messageOf(cause)}`, { cause });
  });
  // Only a server on a pipe has another kind of address.
  const { address: host, family, port } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${host}]` : host}:${port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
