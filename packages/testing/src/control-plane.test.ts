import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { defineResource } from "@kubeloom/api";
import { expect, inject, test } from "vitest";
import { z } from "zod";
import { adminRequest } from "./admin-request.ts";
import { installCrds, startControlPlane } from "./index.ts";

const processesUsing = (folder) =>
  execFileSync("ps", ["-Aww", "-o", "args"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(folder));

test("a CRD from a schema can be used at once, and is enforced", async () => {
  const schema = z.object({
    spec: z.object({ size: z.int().min(1), tier: z.enum(["a", "b"]).default("a") }),
  });
  const Fleet = defineResource({
    apiVersion: "testing.example.com/v1",
    kind: "Fleet",
    plural: "fleets",
    scope: "Cluster",
    schema,
  });
  await installCrds(inject("plane"), { resources: [Fleet] });
  const create = (size) =>
    adminRequest(inject("plane"), "/apis/testing.example.com/v1/fleets", {
      method: "POST",
      body: { apiVersion: Fleet.apiVersion, kind: "Fleet", metadata: { name: "a" }, spec: { size } },
    });
  await expect(create(0)).rejects.toThrow(/422.*spec.size/);
  expect(JSON.parse(await create(2)).spec).toEqual({ size: 2, tier: "a" });
});

test("a server that cannot start is reported with its output", async () => {
  await expect(startControlPlane({ apiServerFlags: ["--no-such-flag"] })).rejects.toThrow(
    /kube-apiserver exited with 1[^]*no-such-flag/,
  );
});

test.concurrent.for(["stop", "SIGINT", "SIGKILL"])("nothing is left after %s", async (ending, { expect }) => {
  const program = `
    const { startControlPlane } = await import("${new URL("index.ts", import.meta.url)}");
    const plane = await startControlPlane();
    console.log(plane.kubeconfig);
    process.stdin.on("end", () => plane.stop()).resume();`;
  const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", program], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const folder = path.dirname(String((await once(child.stdout, "data"))[0]));
  expect(processesUsing(folder)).toHaveLength(3);

  if (ending === "stop") child.stdin.end();
  else child.kill(ending);
  await once(child, "exit");
  await expect.poll(() => [processesUsing(folder), existsSync(folder)]).toEqual([[], false]);
});
