/** kubectl's, for objects of unknown size. */
export const firstPageSize = 500;
/** Bounds what the server must hold if later objects are far larger than those so far. */
const largestPageSize = 5000;
const pageBytes = 16 * 1024 * 1024;

/** Each page costs both sides a good deal, so small objects come in larger ones. KEP-365 lets the limit change. */
export function nextPageSize(bytesPerItem: number | undefined): number {
  const fitting = bytesPerItem ? Math.floor(pageBytes / bytesPerItem) : 0;
  return Math.min(Math.max(fitting, firstPageSize), largestPageSize);
}
