import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { DaemonSet, Node, Pod, PodDisruptionBudget } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { createUser, findBinaries, startControlPlane, startKubelet } from "@kubeloom/testing";
import { beforeAll, expect, test } from "vitest";
import { startCli } from "../testing.ts";
import { changingCommand, duration } from "./flags.ts";

const { kubectl } = await findBinaries();
let plane, client;

// A plane of its own, since `--all` would reach the nodes of other tests.
beforeAll(async () => {
  plane = await startControlPlane();
  client = await connect(plane);
  const kubelet = startKubelet(client);
  return async () => {
    await kubelet.stop();
    await plane.stop();
  };
});

const start = (line, { kubeconfig } = plane) =>
  startCli(["nodes", ...line.split(" ")], { env: { KUBECONFIG: kubeconfig } });
const ours = (...args) => start(...args).done;

function theirs(line) {
  const [verb, ...words] = line.split(" ");
  const type = ["label", "annotate", "taint"].includes(verb) && !line.includes("node/") ? ["nodes"] : [];
  const env = {
    KUBECONFIG: plane.kubeconfig,
    KUBECACHEDIR: path.join(path.dirname(plane.kubeconfig), "cache"),
  };
  return promisify(execFile)(kubectl, [verb, ...type, ...words], { env }).then(
    () => ({ code: 0 }),
    ({ code }) => ({ code }),
  );
}

const createNode = (name, labels) => client.create(Node, { metadata: { name, labels } });
const containers = [{ name: "c", image: "pause" }];

async function createPod(name, nodeName, { kind = "ReplicaSet", labels, volumes } = {}) {
  const ownerReferences = kind
    ? [{ apiVersion: "apps/v1", kind, name: "agent", uid: "u", controller: true }]
    : [];
  const metadata = { namespace: "default", name, labels, ownerReferences };
  await client.create(Pod, { metadata, spec: { nodeName, containers, volumes } });
  await expect.poll(async () => (await client.get(Pod, metadata)).status.phase).toBe("Running");
}

/** `@` stands for the side, each of which has its own nodes. */
const commands = [
  [0, "label @1 @2 team=a empty="],
  [1, "label @1 team=b"],
  [0, "label node/@1 team=b --overwrite=true"],
  [1, "label -l side=@ team=a tier=1"],
  [0, "label -l side=@ empty- absent- new=1"],
  [1, "label @1 absent @2 reached=yes"],
  [0, "label -l side=@ --field-selector metadata.name!=@1 second=yes"],
  [0, "label @1 dry=1 --dry-run=server"],
  [0, "annotate @1 Example.com/note=a=b,c kubernetes.io/change-cause=1"],
  [0, "annotate @1 kubernetes.io/change-cause=2"],
  [1, "annotate -l side=@ Example.com/note=other"],
  [0, "taint @1 @2 gpu=a:NoSchedule gpu:PreferNoSchedule spot:NoExecute"],
  [1, "taint @1 gpu=a:NoSchedule"],
  [0, "taint @1 gpu=b:NoSchedule spot:NoExecute- --overwrite"],
  [1, "taint -l side=@ spot-"],
  [0, "taint @2 gpu-"],
  [0, "cordon -l side=@"],
  [0, "uncordon @1"],
  [1, "drain @1"],
  [0, "drain @1 --ignore-daemonsets --force --delete-emptydir-data --dry-run=client"],
  [0, "drain @1 --pod-selector app=web --grace-period=-1 --timeout=1m"],
  [0, "drain -l side=@ --ignore-daemonsets --force --delete-emptydir-data"],
];

test.skipIf(!kubectl)(
  "the same commands leave the same nodes and pods as kubectl's",
  { timeout: 300_000 },
  async () => {
    const labels = { app: "agent" };
    await client.create(DaemonSet, {
      metadata: { namespace: "default", name: "agent" },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
    });
    for (const side of ["ours", "theirs"]) {
      await Promise.all([
        createNode(`${side}1`, { side }),
        createNode(`${side}2`, { side }),
        createPod(`${side}-web`, `${side}1`, { labels: { app: "web" } }),
        createPod(`${side}-agent`, `${side}1`, { kind: "DaemonSet" }),
        createPod(`${side}-bare`, `${side}1`, { kind: null }),
        createPod(`${side}-scratch`, `${side}2`, { volumes: [{ name: "v", emptyDir: {} }] }),
      ]);
    }
    async function after(line, side, run) {
      const { code } = await run(line.replaceAll("@", side));
      const nodes = (await client.list(Node, { labels: `side=${side}` })).map(({ metadata, spec }) => ({
        labels: { ...metadata.labels, side: undefined },
        annotations: metadata.annotations,
        spec,
      }));
      const pods = (await client.list(Pod)).flatMap(({ metadata }) =>
        metadata.name.split(`${side}-`).slice(1),
      );
      return { line, code, nodes, pods };
    }
    for (const [code, line] of commands) {
      const [actual, expected] = await Promise.all([
        after(line, "ours", ours),
        after(line, "theirs", theirs),
      ]);
      expect(actual).toEqual(expected);
      expect(actual.code, line).toBe(code);
    }
  },
);

test("--all and --os select nodes, and JSON has one result for each", async () => {
  await createNode("plan9", { "kubernetes.io/os": "plan9", everywhere: "no" });
  await createNode("inferno", { "kubernetes.io/os": "inferno" });
  const { code, stdout } = await ours("label --all everywhere=yes -o json");
  const { ok, results } = JSON.parse(stdout);
  expect([code, ok, results.length]).toEqual([1, false, (await client.list(Node)).length]);
  expect(results.filter(({ outcome }) => outcome !== "changed")).toMatchObject([
    { name: "plan9", outcome: "failed", error: { reason: "AlreadyExists" } },
  ]);
  expect(await ours("label --os inferno everywhere=yes")).toEqual({
    code: 0,
    stdout: "node/inferno not labeled\n",
    stderr: "",
  });
  expect((await ours("list --os plan9 --not-ready")).stdout).toMatch(/^NAME .*\nplan9 +Unknown +plan9 .*\n$/);
});

test("a drain that a budget holds says so at once, and again when it is interrupted", async () => {
  const labels = { app: "db" };
  await createNode("held");
  await createPod("db", "held", { labels });
  const budget = await client.create(PodDisruptionBudget, {
    metadata: { namespace: "default", name: "quorum" },
    spec: { minAvailable: 1, selector: { matchLabels: labels } },
  });
  await client.status.update(PodDisruptionBudget, {
    ...budget,
    status: { ...budget.status, observedGeneration: 1 },
  });
  const { child, output, done } = start("drain held");
  await expect.poll(() => output.stderr).toMatch(/waiting: pod default\/db .*budget quorum/);
  child.kill("SIGINT");
  expect(await done).toEqual({
    code: 1,
    stdout: "node/held cordoned\n",
    stderr: expect.stringMatching(/error: node\/held: the drain was stopped: pod default\/db .*quorum/),
  });
});

test("a refused cordon fails the drain", async () => {
  await createNode("locked");
  const user = await createUser(plane.access, {
    rules: [{ apiGroups: [""], resources: ["nodes", "pods"], verbs: ["get", "list"] }],
  });
  expect(await ours("drain locked", user)).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error: node\/locked: .*forbidden.*\n$/),
  });
});

test.for([
  ["label a=b", "no nodes are selected"],
  ["cordon --selector=", "--selector is empty"],
  ["drain n -l a=b", "not both"],
  ["label --all fine=1 bad/key/x=1", "bad/key/x"],
  ["cordon pod/n", "not the name of a node"],
])("nodes %s fails in one line", async ([line, message]) => {
  const { code, stderr } = await ours(line);
  expect([code, ...stderr.trim().split("\n")]).toEqual([1, expect.stringContaining(message)]);
});

test("durations are read as kubectl reads them", () => {
  expect(["0", "0s", "250ms", "1.5s", "1h30m"].map(duration)).toEqual([0, 0, 250, 1500, 5_400_000]);
  for (const text of ["", "5", "-1s", "5 m", "1d"]) expect(() => duration(text)).toThrow("unit");
});

test.for([
  ["n --dry-run --overwrite=true", { dryRun: "client", overwrite: true }],
  ["--dry-run n --overwrite --overwrite=false", { dryRun: "client" }],
  ["--dry-run server n -l=a=b", { dryRun: "server", selector: "a=b" }],
])("the flags of %s are read as meant", ([line, flags]) => {
  const command = changingCommand("label", "").option("--overwrite");
  expect(command.parseOptions(line.split(" ")).operands).toEqual(["n"]);
  expect(command.opts()).toEqual(flags);
});
