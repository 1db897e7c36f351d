import { messageOf } from "@kubeloom/api";
import type { Informer } from "./informer.ts";
import type { Check } from "./operator-api.ts";
import type { Workings } from "./workings.ts";

export type Probe = "healthz" | "readyz";

/**
 * Finds what is wrong with an operator. Only readiness has checks of its own: a restart, which is what
 * a failed liveness probe brings, mends neither an outage nor a missing permission.
 */
export class Probes {
  readonly #workings: Workings;
  readonly #unreadyAfterMs: number;
  readonly #checks: { probe: Probe; name: string; check: Check }[] = [];

  constructor(workings: Workings, unreadyAfterMs: number) {
    this.#workings = workings;
    this.#unreadyAfterMs = unreadyAfterMs;
  }

  add(probe: Probe, name: string, check: Check): void {
    this.#checks.push({ probe, name, check });
  }

  async problems(probe: Probe): Promise<string[]> {
    const problems = probe === "readyz" ? this.#readinessProblems() : [];
    for (const { name, check } of this.#checks.filter((each) => each.probe === probe)) {
      try {
        await check();
      } catch (error) {
        problems.push(`${name}: ${messageOf(error)}`);
      }
    }
    return problems;
  }

  #readinessProblems(): string[] {
    const { phase, election, caches } = this.#workings;
    if (phase !== "running") return [`operator: ${phase}`];
    const problems = caches.informers
      .filter((informer) => !this.#isReady(informer))
      .map(({ name, health }) => `cache ${name}: ${health.lastError?.message ?? health.state}`);
    return election?.problem ? [...problems, `leader election: ${election.problem}`] : problems;
  }

  #isReady(informer: Informer): boolean {
    const { state, failingSince } = informer.health.status;
    if (state === "synced")
      return !failingSince || Date.now() - failingSince.getTime() < this.#unreadyAfterMs;
    const holdsUpController = this.#workings.controllers.some(({ sources }) =>
      sources.some((source) => source.informer === informer && !source.optional),
    );
    return state === "not-served" && !holdsUpController;
  }
}
