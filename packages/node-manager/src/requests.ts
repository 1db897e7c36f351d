import {
  type Client,
  isApiError,
  type KubeObject,
  type ListOptions,
  type Page,
  type Resource,
} from "@kubeloom/api";

/** Whether the same request may well succeed later. */
export function isPassing(error: unknown): boolean {
  return isApiError(
    error,
    "Expired",
    "ServerTimeout",
    "ServiceUnavailable",
    "Timeout",
    "TooManyRequests",
    "Unreachable",
  );
}

/** A whole list, with the version from which a watch can go on. */
export async function snapshot<T extends KubeObject>(
  client: Client,
  resource: Resource<T>,
  options: ListOptions<T>,
): Promise<Page<T>> {
  const pages: Page<T>[] = [];
  for await (const page of client.pages(resource, options)) pages.push(page);
  return { items: pages.flatMap(({ items }) => items), resourceVersion: pages.at(-1)?.resourceVersion ?? "" };
}
