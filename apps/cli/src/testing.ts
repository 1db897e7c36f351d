import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { type FileObject, objectsOf } from "./files/parse.ts";
import { parseYaml } from "./files/yaml.ts";

const bin = fileURLToPath(new URL("../dist/bin.js", import.meta.url));

/** For tests: starts the built command. `output` grows as it prints, and `done` gives all of it with the exit code. */
export function startCli(
  args: readonly string[],
  { env, input }: { env?: NodeJS.ProcessEnv; input?: string } = {},
) {
  const child = spawn(process.execPath, [bin, ...args], { env: { ...process.env, ...env } });
  child.stdin.end(input);
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
  const done = once(child, "close").then(() => ({ code: child.exitCode, ...output }));
  return { child, output, done };
}

/** For tests: the objects that the command would read from a file with this text. */
export function parseObjects(text: string, file: string): FileObject[] {
  return objectsOf(parseYaml(text, file));
}
