const decimal = /^\d+$/;

/**
 * Whether one resource version of a kind comes before another. kube-apiserver's are decimal numbers of any
 * length; an aggregated server's may be anything, and then the answer is `undefined`.
 */
export function isOlder(version: string, than: string): boolean | undefined {
  return decimal.test(version) && decimal.test(than) ? BigInt(version) < BigInt(than) : undefined;
}
