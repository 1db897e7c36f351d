import { CustomResourceDefinition } from "@kubeloom/api/core";
import { Command } from "commander";
import { type ClusterOptions, connectTo, withClusterOptions } from "../cluster-options.ts";
import { print } from "../output.ts";
import { collect } from "../repeatable.ts";

interface TypesOptions extends ClusterOptions {
  readonly filename?: string[];
}

async function readCrds(options: TypesOptions): Promise<CustomResourceDefinition[]> {
  if (!options.filename) {
    using client = await connectTo(options);
    // One CRD can be more than a megabyte.
    return await client.list(CustomResourceDefinition, { pageSize: 50 });
  }
  const { readObjects } = await import("../files/read.ts");
  const { asObjectOf, isOfKind } = await import("../files/typed.ts");
  return (await readObjects(options.filename))
    .filter((file) => isOfKind(file, CustomResourceDefinition))
    .map((file) => asObjectOf(CustomResourceDefinition, file));
}

async function printTypes(names: string[], options: TypesOptions): Promise<void> {
  const all = await readCrds(options);
  const place = options.filename?.join(", ") ?? "the cluster";
  const isNamed = ({ metadata }: CustomResourceDefinition, name: string) =>
    metadata.name === name || metadata.name.slice(metadata.name.indexOf(".") + 1) === name;
  const unknown = names.find((name) => !all.some((crd) => isNamed(crd, name)));
  if (unknown !== undefined) throw new Error(`there is no CRD or group ${unknown} in ${place}`);
  if (all.length === 0) throw new Error(`there is no CustomResourceDefinition in ${place}`);
  const chosen = names.length > 0 ? all.filter((crd) => names.some((name) => isNamed(crd, name))) : all;
  const { generateTypes } = await import("@kubeloom/api/codegen");
  print(generateTypes(chosen).trimEnd());
}

export function typesCommand(): Command {
  return withClusterOptions(new Command("types"))
    .description("Print TypeScript descriptors and types for CRDs, from files or from the cluster")
    .argument("[name...]", "only these CRDs (plural.group) or groups")
    .option("-f, --filename <path>", "a file, a folder or - for standard input; may be repeated", collect)
    .addHelpText(
      "after",
      "\nExamples:\n  kubeloom types -f crds/ > src/kinds.ts\n  kubeloom types kueue.x-k8s.io > src/kueue.ts",
    )
    .action(printTypes);
}
