import { type KubeObject, labelMatcher, type Logger, parseSelector } from "@kubeloom/api";
import { CacheSet } from "./cache-set.ts";
import { Controller, type ControllerSpec, type RunReport } from "./controller.ts";
import { electionSettings } from "./election-options.ts";
import { Election } from "./election.ts";
import { RunAbortedError } from "./errors.ts";
import { EventRecorder } from "./events.ts";
import { unusedName } from "./names.ts";
import type { OperatorOptions } from "./operator-api.ts";
import { pause } from "./signals.ts";
import { Term } from "./term.ts";

/** An operator's caches, controllers and election, and the order in which they start and stop. */
export class Workings {
  readonly caches: CacheSet;
  readonly controllers: Controller[] = [];
  readonly election: Election | undefined;
  phase: "idle" | "running" | "stopping" | "stopped" = "idle";
  onRun: ((report: RunReport) => void) | undefined;
  readonly #options: OperatorOptions;
  readonly #log: Logger;
  readonly #recorder: EventRecorder;
  readonly #inShard: (object: KubeObject) => boolean;
  #term: Term | undefined;

  constructor(options: OperatorOptions, log: Logger) {
    const { name, client, leaderElection, shard } = options;
    this.#options = options;
    this.#log = log;
    this.#recorder = new EventRecorder(name, log);
    this.caches = new CacheSet(client, log);
    const matches = labelMatcher(parseSelector(shard?.labels ?? []));
    this.#inShard = ({ metadata }) => matches(metadata.labels);
    if (leaderElection) {
      const settings = electionSettings(leaderElection === true ? {} : leaderElection, options);
      this.election = new Election(client, settings, log);
    }
  }

  get isLeader(): boolean {
    return this.#term?.isOver() === false;
  }

  add(spec: ControllerSpec): void {
    const controller = new Controller(
      { ...spec, name: unusedName(spec.name, this.controllers) },
      {
        log: this.#log,
        recorder: this.#recorder,
        inShard: this.#inShard,
        onRun: (report) => this.onRun?.(report),
      },
    );
    this.controllers.push(controller);
    if (this.#term && this.phase === "running") controller.begin(this.#term);
  }

  start(): void {
    this.phase = "running";
    this.caches.start();
    if (this.election) this.election.start(this);
    else this.elected(new Term());
  }

  elected(term: Term): void {
    this.#term = term;
    // A standby's watches may lag, and it must not undo or repeat the last leader's final writes.
    if (this.election) for (const informer of this.caches.informers) informer.refresh();
    for (const controller of this.controllers) controller.begin(term);
  }

  async stop(): Promise<void> {
    const { name, stopTimeoutMs = 10_000 } = this.#options;
    this.phase = "stopping";
    this.election?.withdraw();
    const waiting = new AbortController();
    const drained = await Promise.race([
      this.#drain().then(() => true),
      pause(stopTimeoutMs, waiting.signal).then(() => false),
    ]);
    waiting.abort();
    if (!drained) this.#log.warn({ stopTimeoutMs }, "aborting reconciles that did not finish in time");

    const reason = new RunAbortedError(`operator ${name} has stopped`, "Stopped");
    this.#term?.end(reason);
    await Promise.all([this.caches.stop(reason), this.election?.finish({ release: drained })]);
    this.phase = "stopped";
  }

  async #drain(): Promise<void> {
    await Promise.all(this.controllers.map((each) => each.stop()));
    await this.#recorder.flush();
  }
}
