import { once } from "node:events";
import { createGunzip } from "node:zlib";
import { Body } from "./body.ts";

/** Each write is a trip to another thread, so small chunks are gathered first. */
const batchBytes = 128 * 1024;

/** A compressed reply's own bytes. They are inflated only as fast as they are read. */
export function gunzipped(compressed: Body): Body {
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  const body = new Body(gunzip);
  gunzip.on("end", () => body.end()).on("error", (error) => body.fail(error));

  async function feed(): Promise<void> {
    const gathered: Buffer[] = [];
    let bytes = 0;
    for (let chunks; (chunks = await compressed.read()).length > 0;) {
      for (const chunk of chunks) {
        gathered.push(chunk);
        bytes += chunk.length;
      }
      if (bytes < batchBytes) continue;
      bytes = 0;
      if (!gunzip.write(Buffer.concat(gathered.splice(0)))) await once(gunzip, "drain");
    }
    gunzip.end(Buffer.concat(gathered));
  }
  feed().catch((error: Error) => gunzip.destroy(error));
  return body;
}
