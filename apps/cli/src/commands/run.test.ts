import { Node } from "@kubeloom/api/core";
import { PlacementRule } from "@kubeloom/api/ocm";
import { connect } from "@kubeloom/client";
import { NodePolicy } from "@kubeloom/operator";
import { installCrds, startControlPlane } from "@kubeloom/testing";
import { expect, onTestFinished, test } from "vitest";
import { parseObjects, startCli } from "../testing.ts";

test("the printed CRDs install, and run acts on them until SIGTERM", async () => {
  await using plane = await startControlPlane({ resources: [PlacementRule] });
  using client = await connect(plane);
  const { child, done } = startCli(["run"], { env: { KUBECONFIG: plane.kubeconfig } });
  onTestFinished(() => void child.kill());

  const manifests = parseObjects((await startCli(["manifests"]).done).stdout, "manifests").map(
    ({ value }) => value,
  );
  await installCrds(plane.access, {
    crds: manifests.filter(({ kind }) => kind === "CustomResourceDefinition"),
  });
  await client.create(Node, { metadata: { name: "a" } });
  await client.create(NodePolicy, {
    metadata: { name: "all" },
    spec: { allNodes: true, labels: { seen: "yes" } },
  });
  await expect
    .poll(async () => (await client.get(Node, { name: "a" })).metadata.labels)
    .toEqual({ seen: "yes" });

  child.kill("SIGTERM");
  const { code, stdout, stderr } = await done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
  expect(stderr).toContain("placementrules.apps.open-cluster-management.io is served but left alone");
});

test.for([
  [["--controllers", "nodes,other"], 'there is no controller "other"'],
  [["--kubeconfig", "absent.yaml"], "absent.yaml"],
])("run %j fails in one line", async ([args, message]) => {
  const { code, stderr } = await startCli(["run", ...args]).done;
  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(message)]);
});
