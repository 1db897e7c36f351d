import type { InventoryProblem } from "../problems.ts";
import type { SurveyOptions } from "../releases/survey.ts";
import type { RuleOptions } from "../rules.ts";

/** Passed on in each command, so that it reaches the cluster that was planned for. */
export interface CommandFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** The path of a clusterctl.yaml. */
  readonly config?: string;
}

export interface PlanOptions extends RuleOptions, SurveyOptions {
  readonly commandFlags?: CommandFlags;
}

export interface UpgradeTarget {
  readonly instanceName: string;
  readonly nextVersion: string;
}

export interface PlanItem {
  readonly instanceName: string;
  readonly version: string;
  /** That of the installed version. `undefined` if its releases could not be read, and so it was not planned. */
  readonly contract: string | undefined;
  /** Where the whole plan takes it. `undefined` if it stays. */
  readonly nextVersion: string | undefined;
  /** The versions that it must stop at on the way. */
  readonly via: readonly string[];
}

export interface UpgradeStep {
  readonly items: readonly (UpgradeTarget & { readonly version: string })[];
  /** For a POSIX shell: `clusterctl upgrade apply`, or `kubectl patch` for the Cluster API Operator's providers. */
  readonly command: string;
}

/** A provider that has no newer release for a plan, and so makes `clusterctl upgrade plan` leave the plan out. */
export interface HidingProvider {
  readonly instanceName: string;
  readonly contract: string | undefined;
  /** Whether it may stay as it is. `undefined` if its releases could not be read. */
  readonly acceptable: boolean | undefined;
}

export interface UpgradePlan {
  readonly contract: string;
  /** The instance name of the core provider. */
  readonly core: string;
  readonly items: readonly PlanItem[];
  /** In order. Empty if there is nothing to do, or if there are `problems`. */
  readonly steps: readonly UpgradeStep[];
  /** Whether `contract` is the supported one. If not, the steps need a clusterctl for `contract`. */
  readonly supported: boolean;
  /** Empty if clusterctl shows this plan too. */
  readonly hiddenBy: readonly HidingProvider[];
  /** Why the plan cannot be applied. */
  readonly problems: readonly InventoryProblem[];
}

export interface UpgradePlans {
  /** By contract, sorted as text: the last need not be the newest. */
  readonly plans: readonly UpgradePlan[];
  /** The plans for contracts that some provider cannot follow. */
  readonly blocked: readonly UpgradePlan[];
  readonly warnings: readonly InventoryProblem[];
}
