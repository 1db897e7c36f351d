import type { Provider } from "@kubeloom/api/cluster-api";
import { remember } from "./maps.ts";

/** Finds the providers whose watches overlap a given one's, without comparing it with all of them. */
export function indexWatches(providers: readonly Provider[]) {
  const positions = new Map<string, number[]>();
  providers.forEach(({ watchedNamespace = "" }, position) => {
    remember(positions, watchedNamespace, () => []).push(position);
  });
  const watching = (namespace: string) => positions.get(namespace) ?? [];

  return {
    count: ({ watchedNamespace }: Provider): number =>
      watchedNamespace ? watching("").length + watching(watchedNamespace).length : providers.length,

    /** The first `limit` of them, in their order. */
    overlapping({ watchedNamespace }: Provider, limit = Infinity): Provider[] {
      if (!watchedNamespace) return providers.slice(0, limit);
      return [...watching("").slice(0, limit), ...watching(watchedNamespace).slice(0, limit)]
        .sort((a, b) => a - b)
        .slice(0, limit)
        .flatMap((position) => providers[position] ?? []);
    },
  };
}
