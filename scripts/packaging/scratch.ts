import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";

/** The environment without what our own package manager added, as in a user's terminal. */
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(p?npm_|NODE_PATH$)/.test(name)),
);

/** Runs a program and gives its standard output. A failure shows all that it printed. */
export async function run(
  cwd: string,
  [program = "", ...args]: readonly string[],
  env: NodeJS.ProcessEnv = {},
): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env: { ...userEnv, ...env }, timeout: 600_000 }))
      .stdout;
  } catch (error) {
    const { message, stdout } = error as Error & { stdout?: string };
    throw new Error(`in ${cwd}: ${message}\n${stdout}`, { cause: error });
  }
}

/** A folder outside the checkout, where nothing of the workspace can be resolved by accident. */
export class Scratch implements Disposable {
  readonly folder = mkdtempSync(path.join(tmpdir(), "packaging-"));

  /** A new project that holds only a package.json and these files. */
  project(name: string, files: Readonly<Record<string, string>> = {}): string {
    const folder = path.join(this.folder, name.replace("/", "-"));
    for (const [file, text] of Object.entries({ "package.json": '{"type":"module"}', ...files })) {
      mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      writeFileSync(path.join(folder, file), text);
    }
    return folder;
  }

  [Symbol.dispose](): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
