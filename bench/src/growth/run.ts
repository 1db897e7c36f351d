import { startControlPlane } from "@kubeloom/testing";
import { compare, figure, kubeloom, ourWorker, runCommand, runJob, type Settings } from "../compare.ts";
import { Random, range } from "../data/random.ts";
import { widget } from "../data/widgets.ts";
import { startReplayServer } from "../replay-server.ts";
import { type Figures, offline } from "./offline.ts";
import { operatorAtScale } from "./operator.ts";

const expired = `${JSON.stringify({ type: "ERROR", object: { kind: "Status", code: 410 } })}\n`;

/** Times the other features at one size and at ten times that, and prints how the cost grows. */
export async function runGrowth(settings: Settings): Promise<void> {
  const { rounds, seed } = settings;
  await using plane = await startControlPlane();

  async function churn(count: number): Promise<Figures> {
    const random = new Random(seed);
    const items = range(count, (i) => {
      const { metadata, ...rest } = widget(i, random);
      const stored = { ...metadata, uid: random.uuid(), resourceVersion: String(i + 1) };
      return { apiVersion: "bench.kubeloom.dev/v1", kind: "Widget", metadata: stored, ...rest } as const;
    });
    using replay = await startReplayServer(plane.access, { items, resourceVersion: String(count) });
    const job = { work: "churn", kubeconfig: replay.kubeconfig } as const;
    const { ours } = await compare(
      `a relist and a queue of ${count}`,
      { sides: { ours: ourWorker }, rounds },
      (worker) => runJob(worker, job, () => void replay.play([expired])),
    );
    return {
      "A relist (ms CPU)": ours?.relistMs ?? NaN,
      "Ten reconciles of each object (ms CPU)": ours?.queueMs ?? NaN,
    };
  }

  const commands = {
    "node alone": [process.execPath, "-e", "0"],
    "kubeloom --help": [...kubeloom, "--help"],
  };
  await compare("start-up", { sides: commands, rounds }, async (command) => ({
    metrics: { wallMs: await runCommand(command) },
    answer: "",
  }));

  const measures: [number, (count: number) => Promise<Figures>][] = [
    [1000, (count) => offline(count, plane.access.folder, settings)],
    [2000, churn],
    [500, (count) => operatorAtScale(count, settings)],
  ];
  const lines = ["| Work | n | At n | At 10 n | Growth |", "|---|--:|--:|--:|--:|"];
  for (const [count, measure] of measures) {
    const [small, large] = [await measure(count), await measure(10 * count)];
    for (const [name, before] of Object.entries(small)) {
      const after = large[name] ?? NaN;
      lines.push(`| ${[name, ...[count, before, after, after / before].map(figure)].join(" | ")} |`);
    }
  }
  console.log(lines.join("\n"));
}
