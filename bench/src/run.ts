import { parseArgs } from "node:util";
import { runGrowth } from "./growth/run.ts";
import { runPeers, suiteNames } from "./peers.ts";

const { values } = parseArgs({
  options: {
    json: { type: "string" },
    chart: { type: "string" },
    growth: { type: "boolean" },
    only: { type: "string", default: suiteNames.join() },
    seed: { type: "string", default: "1" },
    rounds: { type: "string", default: "5" },
    "go-peer": { type: "string" },
  },
});
const only = values.only.split(",");
const settings = { seed: Number(values.seed), rounds: Number(values.rounds), goPeer: values["go-peer"] };
if (!only.every((name) => suiteNames.includes(name)))
  throw new Error(`--only takes any of ${suiteNames.join(", ")}`);
if (!Number.isInteger(settings.seed) || !(settings.rounds >= 1))
  throw new Error("--seed and --rounds take whole numbers");

await (values.growth
  ? runGrowth(settings)
  : runPeers(settings, { only, json: values.json, chartFile: values.chart }));
