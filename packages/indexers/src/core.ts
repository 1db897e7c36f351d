import { Node } from "@kubeloom/api/core";
import { providerIDIndex, type ProviderIDOptions } from "./provider-id.ts";

/** {@link nodeIndexes}, with another reading of provider ids. */
export function defineNodeIndexes(options: ProviderIDOptions = {}) {
  return { "spec.providerID": providerIDIndex(Node, (node) => [node.spec?.providerID], options) };
}

export const nodeIndexes = defineNodeIndexes();
