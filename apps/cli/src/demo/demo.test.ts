import { existsSync, readFileSync } from "node:fs";
import { PlacementRule } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { expect, onTestFinished, test } from "vitest";
import { startCli } from "../testing.ts";

test("the demo prints what the README shows, stays up with --keep, and cleans up on Ctrl-C", async () => {
  const { child, output, done } = startCli(["demo", "--keep"]);
  onTestFinished(() => void child.kill());
  await expect.poll(() => output.stdout, { timeout: 80_000 }).toContain("kubectl get");
  const [, shown] = /```text\n(== [^`]*)```/.exec(readFileSync("README.md", "utf8"));
  for (const table of shown.trim().split("\n\n")) expect(output.stdout).toContain(table);
  expect(output.stdout).toMatch(/gpu-2 joins pool[^]*gpu-2 +example.com\/accelerator=a100/);

  const [, kubeconfig] = /KUBECONFIG='(.*)'/.exec(output.stdout);
  using client = await connect({ kubeconfig });
  const { status } = await client.get(PlacementRule, { namespace: "shop", name: "checkout" });
  expect(status.decisions.map(({ clusterName }) => clusterName)).toEqual(["dublin", "ohio"]);

  child.kill("SIGINT");
  expect((await done).code).toBe(0);
  expect(existsSync(kubeconfig)).toBe(false);
  await expect(client.list(PlacementRule)).rejects.toMatchObject({ reason: "Unreachable" });
});

const rule = "apiVersion: apps.open-cluster-management.io/v1\nkind: PlacementRule\nmetadata: {name: web}\n";
const policy = "apiVersion: kubeloom.dev/v1alpha1\nkind: NodePolicy\nmetadata: {name: gpu}\n";

test.for([
  [
    `${rule}spec: {clusterSelector: {matchLabels: {ssd: yes}}}`,
    "PlacementRule default/web is invalid: spec.clusterSelector.matchLabels.ssd",
  ],
  [
    `${rule}spec: {clusterSelector: {env: prod}}`,
    "PlacementRule default/web is invalid: spec.clusterSelector: has only",
  ],
  [`${policy}spec: {os: linux, labels: {a: b c}}`, 'NodePolicy gpu is invalid: spec.labels["a"]'],
  [`${policy}spec: {os: linux, lables: {}}`, 'NodePolicy gpu is invalid: spec: Unrecognized key: "lables"'],
  [policy.replace("Policy", "Polcy"), "the demo has no kind NodePolcy"],
])("mistake %# in a fleet is named before a server starts", async ([input, message]) => {
  const { code, stdout, stderr } = await startCli(["demo", "--fleet", "-"], { input }).done;
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^error: standard input:1: .*\n$/);
  expect(stderr).toContain(message);
});
