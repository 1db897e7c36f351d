import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { cpus } from "node:os";
import { chart } from "./chart.ts";
import { figure, type Row, type Settings } from "./compare.ts";
import { startFixture } from "./fixture.ts";
import { syncCustom, syncNodes, watchAndQuery } from "./suites/caches.ts";
import { drain, label } from "./suites/nodes.ts";
import { placement } from "./suites/placement.ts";

// Labels and drains change the nodes. Labels also come before the custom resources, whose bulk slows the server.
const suites = {
  "sync-nodes": syncNodes,
  label,
  "sync-crs": syncCustom,
  "watch-and-query": watchAndQuery,
  placement,
  drain,
};

export const suiteNames = Object.keys(suites);

interface Output {
  readonly only: readonly string[];
  readonly json?: string;
  readonly chartFile?: string;
}

/** Measures kubeloom beside its peers, and prints the ratios. */
export async function runPeers(settings: Settings, { only, json, chartFile }: Output): Promise<void> {
  const results: Row[] = [];
  await using fixture = await startFixture(settings.seed);
  for (const [name, suite] of Object.entries(suites)) {
    if (only.includes(name)) results.push(...(await suite(fixture, settings)));
  }
  results.sort((a, b) => Number(a.id.startsWith("go-")) - Number(b.id.startsWith("go-")));

  const clientNode = createRequire(import.meta.url)("@kubernetes/client-node/package.json") as {
    version: string;
  };
  console.log(
    `Node ${process.version}, client-node ${clientNode.version}, ${cpus().length} × ${cpus()[0]?.model}, seed ${settings.seed}\n`,
  );
  console.log("| id | Peer | Theirs | Ours | Ratio | Target |\n|---|---|--:|--:|--:|--:|");
  for (const { id, peer, unit, theirs, ours, target } of results) {
    const cells = [
      `\`${id}\``,
      peer,
      figure(theirs),
      `${figure(ours)} ${unit}`,
      figure(theirs / ours),
      figure(target),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
  const ratios = Object.fromEntries(
    results.map(({ id, theirs, ours }) => [id, Number((theirs / ours).toPrecision(4))]),
  );
  if (json) await writeFile(json, `${JSON.stringify(ratios, null, 2)}\n`);
  if (chartFile) await writeFile(chartFile, chart(results));
}
