import { once } from "node:events";
import {
  type Client,
  compareNames,
  describeObject,
  keyOf,
  type KubeObject,
  resourceName,
} from "@kubeloom/api";
import { Placement, PlacementRule } from "@kubeloom/api/ocm";
import {
  createHub,
  defaultRegistries,
  hubResources,
  ocm,
  registriesNamed,
  type Registry,
  reviewAccess,
} from "@kubeloom/placement";
import { type ClusterOptions, connectTo } from "../cluster-options.ts";
import { readObjects } from "../files/read.ts";
import { commaList, type OperatorFlags } from "../operator-flags.ts";
import { note, print } from "../output.ts";
import { Objects } from "./objects.ts";
import { lostClusters, type Outcome, placementOutcome, ruleOutcome } from "./outcome.ts";
import { explanation, summary, toJson, toRow } from "./print.ts";

export interface PlaceFlags extends ClusterOptions, Omit<OperatorFlags, "controllers"> {
  readonly filename?: readonly string[];
  readonly live?: boolean;
  readonly namespace?: string;
  readonly explain?: boolean;
  readonly without?: readonly string[];
  readonly output: "table" | "json";
}

/** Lists only the kinds that the placements at hand need, so that no other permission is. */
async function addHub(objects: Objects, client: Client, registries: readonly Registry[]): Promise<void> {
  await objects.addFromHub(client, [PlacementRule, Placement]);
  const forRules = objects.list(PlacementRule).length > 0 ? registries.map(({ resource }) => resource) : [];
  const forPlacements = objects.list(Placement).length > 0 ? hubResources : [];
  const unserved = await objects.addFromHub(client, [...new Set([...forRules, ...forPlacements])]);

  const isMissing = (resource: Registry["resource"]) =>
    unserved.includes(resourceName(resource)) && objects.list(resource).length === 0;
  const missing = [...(forRules.every(isMissing) ? forRules : []), ...forPlacements.filter(isMissing)];
  if (missing.length > 0)
    note(`the hub does not serve ${[...new Set(missing)].map(resourceName).join(", ")}`);
}

/** One at a time: the verdicts of a thousand placements on a large fleet would not fit in memory together. */
async function* decideAll(
  objects: Objects,
  flags: PlaceFlags,
  { client, registries }: { client: Client | undefined; registries: readonly Registry[] },
): AsyncGenerator<Outcome> {
  const wanted = <T extends KubeObject>(all: T[]) =>
    all
      .filter(({ metadata }) => flags.namespace === undefined || metadata.namespace === flags.namespace)
      .sort((a, b) => compareNames(keyOf(a.metadata), keyOf(b.metadata)));
  const [placements, rules] = [wanted(objects.list(Placement)), wanted(objects.list(PlacementRule))];
  if (placements.length + rules.length === 0) {
    const where = flags.namespace === undefined ? "" : ` in namespace ${flags.namespace}`;
    note(`there is no PlacementRule or Placement${where}`);
    return;
  }

  const clustersOf = (registry: Registry) =>
    objects.list(registry.resource).map((each) => registry.toCluster(each));
  const clusters = registries.flatMap(clustersOf).sort((a, b) => compareNames(a.name, b.name));
  const lost = flags.without && lostClusters(flags.without, [...clusters, ...clustersOf(ocm)]);
  const { tieBreak, nameLabel, schedulerName } = flags;

  const hub = createHub(
    placements.length > 0 ? hubResources.flatMap((resource) => objects.list(resource)) : [],
  );
  const now = new Date();
  for (const placement of placements) yield placementOutcome(placement, { hub, lost, now, tieBreak });
  const review =
    client && ((rule: PlacementRule) => reviewAccess(client, rule, { clusters, registries, nameLabel }));
  for (const rule of rules)
    yield ruleOutcome(rule, { clusters, lost, review, tieBreak, nameLabel, schedulerName });
}

async function printPart(text: string): Promise<void> {
  print(text);
  if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
}

export async function runPlace(flags: PlaceFlags): Promise<void> {
  const registries =
    flags.registries === undefined ? defaultRegistries : registriesNamed(commaList(flags.registries));
  const objects = new Objects([
    PlacementRule,
    Placement,
    ...hubResources,
    ...registries.map(({ resource }) => resource),
  ]);
  if (flags.filename) objects.addFromFiles(await readObjects(flags.filename));
  using client = flags.live || !flags.filename ? await connectTo(flags) : undefined;
  if (client) await addHub(objects, client, registries);
  else if (flags.kubeconfig ?? flags.context)
    note("no hub is read with -f: add --live to lay the files over it");

  const rows = [];
  const errors = [];
  for await (const outcome of decideAll(objects, flags, { client, registries })) {
    const { object, error, warnings = [] } = outcome;
    if (flags.output === "json") await printPart(`${rows.length === 0 ? "[" : ","}${toJson(outcome)}`);
    else if (flags.explain) await printPart(explanation(outcome));
    rows.push(toRow(outcome));
    for (const warning of warnings) note(`${describeObject(object)}: ${warning}`);
    const origin = objects.originOf(object.kind === Placement.kind ? Placement : PlacementRule, object);
    if (error) errors.push(origin ? `${origin}: ${error}` : error);
  }
  if (flags.output === "json") print(rows.length === 0 ? "[]" : "]");
  else if (rows.length > 0) print(summary(rows, { moves: flags.without !== undefined }));

  const last = errors.pop();
  errors.forEach(note);
  if (last) throw new Error(last);
}
