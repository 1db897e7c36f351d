import type { Pod } from "@kubeloom/api/core";
import { type DrainFilters, type FilterReason, planDrain } from "@kubeloom/node-manager";
import type { Suite } from "../suite.ts";

interface Input {
  pod: Pod;
  options: DrainFilters;
  daemonSets: string[];
  now?: string;
}

/** The cases list these apart, because kubectl never prints them. */
const isLostByKubectl = (warning: FilterReason) => warning === "emptyDir" || warning === "orphanedDaemonSet";

export const suite: Suite = {
  default({ pod, options, daemonSets, now }: Input) {
    const facts = { daemonSets: new Set(daemonSets), now: now ? new Date(now) : new Date() };
    const [plan] = planDrain([pod], facts, options);
    if (!plan) throw new Error("the plan leaves the pod out");
    const { action, reason, warnings } = plan;
    return {
      action,
      reason,
      warning: warnings.find((warning) => !isLostByKubectl(warning)) ?? null,
      lostWarnings: warnings.filter(isLostByKubectl),
    };
  },
};
