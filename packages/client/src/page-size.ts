import { isApiError, type Resource, resourceName } from "@kubeloom/api";

/** kubectl's, for objects of unknown size. */
export const firstPageSize = 500;
/** Bounds what the server must hold if later objects are far larger than those so far. */
const largestPageSize = 5000;
const pageBytes = 16 * 1024 * 1024;

/** Each page costs both sides a good deal, so small objects come in larger ones. KEP-365 lets the limit change. */
export class PageSizes {
  /** Kinds whose first objects say nothing of the rest, and those for which a larger page has failed. */
  readonly #fixed = new Set(["secrets", "configmaps"]);

  grows(resource: Resource): boolean {
    // Metadata does not tell how large the objects are that the server reads for it.
    return !resource.metadataOnly && !this.#fixed.has(resourceName(resource));
  }

  next(resource: Resource, bytesPerItem: number | undefined): number {
    const fitting = bytesPerItem && this.grows(resource) ? Math.floor(pageBytes / bytesPerItem) : 0;
    return Math.min(Math.max(fitting, firstPageSize), largestPageSize);
  }

  /** A page that was too much for a deadline, a gateway or the server would be so each time. */
  failed(resource: Resource, size: number, error: unknown): void {
    if (size > firstPageSize && isApiError(error) && !isApiError(error, "Expired", "TooManyRequests"))
      this.#fixed.add(resourceName(resource));
  }
}
