import type { InventoryModel } from "@kubeloom/inventory";
import type { ClusterOptions } from "../cluster-options.ts";

export interface InventoryOptions extends ClusterOptions {
  readonly filename?: readonly string[];
  readonly output: "table" | "json";
}

export interface ReleaseOptions extends InventoryOptions {
  readonly repository?: string;
  readonly config?: string;
  readonly githubApiUrl?: string;
  readonly model?: InventoryModel;
  readonly supportedContract?: string;
  readonly strict?: boolean;
}

export interface CheckOptions extends ReleaseOptions {
  readonly contracts?: boolean;
}

export interface PlanOptions extends ReleaseOptions {
  readonly to?: readonly string[];
}
