import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createSecureServer, type Http2ServerResponse } from "node:http2";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlaneAccess } from "@kubeloom/testing";
import type { Widget } from "./data/widget.ts";

export interface ReplayServer extends Disposable {
  readonly kubeconfig: string;
  /** Sends these lines to the newest watch: at a rate, one in each write, or else as fast as it reads. */
  play(lines: readonly string[], perSecond?: number): Promise<void>;
}

/** Lists what the real server listed, then replays events faster than the real server could make them. */
export async function startReplayServer(
  access: ControlPlaneAccess,
  { items, resourceVersion }: { items: readonly Widget[]; resourceVersion: string },
): Promise<ReplayServer> {
  const listOf = (some: readonly Widget[]) =>
    Buffer.from(
      JSON.stringify({
        apiVersion: items[0]?.apiVersion,
        items: some,
        kind: "WidgetList",
        metadata: { resourceVersion },
      }),
    );
  const whole = listOf(items);
  let watch: Http2ServerResponse | undefined;
  const key = await readFile(path.join(access.folder, "apiserver.key"));
  const server = createSecureServer(
    { cert: access.ca, key, allowHTTP1: true, maxSessionMemory: 1024 },
    (request, response) => {
      const query = new URL(request.url, access.server).searchParams;
      response.on("error", () => {}).writeHead(200, { "content-type": "application/json" });
      if (query.get("watch") !== "true")
        return void response.end(query.get("limit") === "1" ? listOf([]) : whole);
      (response as { flushHeaders?: () => void }).flushHeaders?.();
      watch = response;
    },
  );
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const kubeconfig = path.join(access.folder, "replay-kubeconfig");
  const address = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await writeFile(kubeconfig, (await readFile(access.kubeconfig, "utf8")).replace(access.server, address));

  return {
    kubeconfig,
    async play(lines, perSecond) {
      const to = watch;
      if (!to) throw new Error("no watch is open");
      const start = performance.now();
      const step = perSecond ? 1 : 20;
      for (let i = 0; i < lines.length; i += step) {
        const earlyMs = perSecond ? start + (i * 1000) / perSecond - performance.now() : 0;
        if (earlyMs > 0) await sleep(earlyMs);
        await new Promise((written) => to.write(lines.slice(i, i + step).join(""), written));
      }
    },
    [Symbol.dispose]: () => void server.close(),
  };
}
