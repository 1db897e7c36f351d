import { Command } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { type OperatorFlags, operatorOptionsOf, withOperatorFlags } from "../operator-flags.ts";
import { print } from "../output.ts";

interface ManifestsFlags extends OperatorFlags {
  readonly namespace: string;
  readonly image: string;
  readonly crdsOnly?: boolean;
}

async function printManifests({ namespace, image, crdsOnly, ...given }: ManifestsFlags): Promise<void> {
  const { operatorCrds, operatorManifests } = await import("@kubeloom/operator");
  const { formatYaml } = await import("../files/yaml.ts");
  const { controllers, registries, schedulerName, nameLabel, tieBreak } = await operatorOptionsOf(given);
  const flags = Object.entries({
    "scheduler-name": schedulerName,
    "name-label": nameLabel,
    "tie-break": tieBreak,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name}=${value}`);
  const objects = crdsOnly
    ? operatorCrds()
    : operatorManifests({ namespace, image, controllers, registries, flags });
  print(formatYaml(objects).trimEnd());
}

export function manifestsCommand(): Command {
  const command = new Command("manifests").description(
    "Print what deploys the example operator: its CRDs, RBAC and Deployment",
  );
  return withOperatorFlags(command)
    .option("-n, --namespace <name>", "where it runs", "kubeloom-system")
    .option(
      "--image <name>",
      "the image that you built from the Dockerfile",
      `kubeloom:${packageJson.version}`,
    )
    .option("--crds-only", "only the CRDs, for running the operator outside the cluster")
    .addHelpText(
      "after",
      "\nExample:\n  kubeloom manifests --image example.com/kubeloom:1 | kubectl apply --server-side -f -",
    )
    .action(printManifests);
}
