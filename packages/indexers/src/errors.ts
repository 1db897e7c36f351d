import { keyOf, messageOf, type Ref } from "@kubeloom/api";

/** An index function threw, or gave something other than keys. The object is stored, but not in that index. */
export class IndexError extends Error {
  override readonly name = "IndexError";
  readonly reason = "IndexFailed";
  readonly index: string;
  readonly object: Ref;

  constructor(index: string, { kind, object, cause }: { kind: string; object: Ref; cause: unknown }) {
    super(`the index "${index}" failed on ${kind} ${keyOf(object)}: ${messageOf(cause)}`, { cause });
    this.index = index;
    this.object = { namespace: object.namespace, name: object.name };
  }
}

export function isIndexError(error: unknown): error is IndexError {
  return error instanceof Error && error.name === "IndexError";
}

/** Where an error goes when there is no `onError`. */
export function warn(error: Error): void {
  process.emitWarning(error);
}
