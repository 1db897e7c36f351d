import {
  clusterctlReleases,
  type Inventory,
  inventoryKinds,
  inventoryOf,
  localReleases,
  readInventory,
  type ReleaseSource,
} from "@kubeloom/inventory";
import { connectTo } from "../cluster-options.ts";
import { readObjects } from "../files/read.ts";
import { asObjectOf, isOfKind } from "../files/typed.ts";
import type { InventoryOptions, ReleaseOptions } from "./options.ts";

async function readFiles(files: readonly string[]): Promise<Inventory> {
  const objects = (await readObjects(files)).flatMap((file) => {
    const resource = inventoryKinds.find((kind) => isOfKind(file, kind));
    return resource ? [asObjectOf(resource, file)] : [];
  });
  if (objects.length > 0) return inventoryOf(objects);
  throw new Error(`there is no Provider, nor an object of the Cluster API Operator, in ${files.join(", ")}`);
}

export async function loadInventory(options: InventoryOptions): Promise<Inventory> {
  if (options.filename) return readFiles(options.filename);
  using client = await connectTo(options);
  return await readInventory(client);
}

export async function loadSource({ providers }: Inventory, options: ReleaseOptions): Promise<ReleaseSource> {
  const { repository, config, githubApiUrl } = options;
  if (repository !== undefined) return localReleases(repository);
  return clusterctlReleases({ config, providers, apiUrl: githubApiUrl });
}
