import { writeFile } from "node:fs/promises";
import path from "node:path";
import { compare, ourWorker, type Row, rows, runJob, type Settings } from "../compare.ts";
import { schedulingInput } from "../data/clusters.ts";
import type { Fixture } from "../fixture.ts";

export async function placement({ plane }: Fixture, { goPeer, rounds, seed }: Settings): Promise<Row[]> {
  const sides = { ours: ourWorker, ...(goPeer && { OCM: [goPeer] }) };
  const file = path.join(plane.access.folder, "placement.json");
  const result = [];
  for (const count of [1000, 10_000]) {
    await writeFile(file, JSON.stringify(schedulingInput(count, seed)));
    const medians = await compare(`a placement over ${count} clusters`, { sides, rounds }, (worker) =>
      runJob(worker, { work: "place", file }),
    );
    result.push(...rows(medians, [[`go-place-${count}`, "OCM", "placeUs", 10]]));
  }
  return result;
}
