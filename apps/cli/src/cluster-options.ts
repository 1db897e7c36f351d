import type { Logger } from "@kubeloom/api";
import type { ClusterClient } from "@kubeloom/client";
import type { Command } from "commander";

export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Adds the flags of every command that reaches a cluster. */
export function withClusterOptions(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig to use (default: $KUBECONFIG, then ~/.kube/config)")
    .option("--context <name>", "the kubeconfig context to use");
}

export async function connectTo(
  { kubeconfig, context }: ClusterOptions,
  logger?: Logger,
): Promise<ClusterClient> {
  const { connect } = await import("@kubeloom/client");
  return connect({ kubeconfig, context, logger });
}
