import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

// Runs in a process of its own. Its input closes however the parent ends, SIGKILL included; the last
// line then names the processes that are still running.
const watchdogProgram = `
let input = "";
process.stdin.on("data", (chunk) => (input += chunk)).on("close", () => {
  for (const pid of JSON.parse(input.trim().split("\\n").pop() || "[]")) {
    try { process.kill(pid, "SIGKILL"); } catch {}
  }
  require("node:fs").rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 });
});`;

async function kill(child: ChildProcess): Promise<void> {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  child.ref();
  // Their data is thrown away, so there is nothing to wait for in a graceful shutdown.
  child.kill("SIGKILL");
  await once(child, "exit");
}

/** Servers and their scratch folder. None of them outlives this process, or keeps it alive. */
export class ProcessGroup {
  readonly folder = mkdtempSync(path.join(tmpdir(), "kubeloom-"));
  readonly #running = new Map<string, ChildProcess>();
  readonly #watchdog = spawn(process.execPath, ["-e", watchdogProgram, this.folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
  });
  readonly #failure = new AbortController();
  /** Aborted, with the end of its log, when a server ends by itself. */
  readonly failed: AbortSignal = this.#failure.signal;

  readonly #killAll = () => {
    for (const child of this.#running.values()) child.kill("SIGKILL");
  };

  constructor() {
    this.#watchdog.unref();
    // If someone has killed the watchdog, `stop` and the exit hook still work.
    this.#watchdog.stdin.on("error", () => {});
    process.on("exit", this.#killAll);
  }

  start(name: string, program: string, args: readonly string[]): void {
    const logFile = path.join(this.folder, `${name}.log`);
    const log = openSync(logFile, "w");
    // Detached, so that Ctrl-C reaches only our process, which can then stop its clients first.
    const child = spawn(program, args, { detached: true, stdio: ["ignore", log, log], env: {} });
    closeSync(log);
    child.unref();
    const ended = (how: string) => {
      if (this.#running.get(name) !== child) return;
      this.#running.delete(name);
      this.#tellWatchdog();
      const output = readFileSync(logFile, "utf8").trim().split("\n").slice(-10).join("\n");
      this.#failure.abort(new Error(`${name} ${how}\n${output}`.trim()));
    };
    child.on("error", (error) => ended(`cannot be started: ${error.message}`));
    child.on("exit", (code, signal) => ended(`exited with ${signal ?? code}`));
    this.#running.set(name, child);
    this.#tellWatchdog();
  }

  /** Ends one server, which does not count as a failure. */
  async end(name: string): Promise<void> {
    const child = this.#running.get(name);
    this.#running.delete(name);
    if (child) await kill(child);
    this.#tellWatchdog();
  }

  async whilePaused(name: string, work: () => Promise<void>): Promise<void> {
    const child = this.#running.get(name);
    child?.kill("SIGSTOP");
    await work().finally(() => child?.kill("SIGCONT"));
  }

  async stop(): Promise<void> {
    const children = [...this.#running.values()];
    this.#running.clear();
    await Promise.all(children.map(kill));
    rmSync(this.folder, { recursive: true, force: true });
    await kill(this.#watchdog);
    process.off("exit", this.#killAll);
  }

  #tellWatchdog(): void {
    const pids = [...this.#running.values()].flatMap((child) => child.pid ?? []);
    this.#watchdog.stdin.write(`${JSON.stringify(pids)}\n`);
  }
}
