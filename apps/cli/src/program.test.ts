import { createUser, startFaultProxy } from "@kubeloom/testing";
import { describe, expect, inject, test } from "vitest";
import { createProgram } from "./program.ts";
import { startCli } from "./testing.ts";

const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

test.for(everyCommand(createProgram()).map((command) => [command.name(), command]))(
  "the help of %s has an example",
  ([, command]) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(/Examples?:\n +kubeloom /);
  },
);

async function expectOneLine(command, flags, message, env) {
  const { code, stdout, stderr } = await startCli([...command.split(" "), ...flags], { env }).done;
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toMatch(message);
}

test.for(["demo", "run", "place", "nodes drain", "inventory plan", "manifests", "types"])(
  "%s refuses a wrong flag",
  async (command) => {
    await expectOneLine(command, ["--kubeconfg"], /unknown option '--kubeconfg'/);
  },
);

test.for(["demo --fleet", "place -f", "inventory check -f", "types -f"])(
  "%s names a missing file",
  async (command) => {
    await expectOneLine(command, ["absent.yaml"], /cannot read absent.yaml/);
  },
);

describe.for(["run", "place", "nodes list", "inventory groups", "types"])("%s", (command) => {
  test("says where it looked for a kubeconfig", async () => {
    await expectOneLine(command, [], /absent-config/, {
      KUBECONFIG: "absent-config",
      KUBERNETES_SERVICE_HOST: "",
    });
  });

  test("names a server that it cannot reach", async () => {
    await using proxy = await startFaultProxy(inject("plane"), { passthrough: true });
    proxy.cut();
    await expectOneLine(command, ["--kubeconfig", proxy.kubeconfig], proxy.server);
  });

  test("passes a refusal on", async () => {
    await using proxy = await startFaultProxy(inject("plane"));
    proxy.respond({ status: 403 });
    await expectOneLine(command, ["--kubeconfig", proxy.kubeconfig], /cannot (list|discover) /);
  });
});

test("a missing permission is named", async () => {
  const { kubeconfig } = await createUser(inject("plane"), { rules: [] });
  await expectOneLine("nodes cordon --all", ["--kubeconfig", kubeconfig], /cannot list nodes: .*forbidden/);
});

test("an empty input is an error, and an empty List is not", async () => {
  await expectOneLine("place -f", ["-"], /there is nothing in -/);
  const input = "{apiVersion: v1, kind: List, items: []}";
  expect(await startCli(["place", "-f", "-", "-o", "json"], { input }).done).toMatchObject({
    code: 0,
    stdout: "[]\n",
  });
});
