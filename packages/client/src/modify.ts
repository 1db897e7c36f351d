import { isApiError, jsonEquals, type KubeObject, type ModifyOptions } from "@kubeloom/api";
import { backoffMs, sleep } from "./wait.ts";

interface Steps<T> {
  readonly read: () => Promise<T>;
  readonly change: (current: T) => T | undefined | Promise<T | undefined>;
  readonly write: (changed: T) => Promise<T>;
  readonly report: (conflict: string) => void;
}

/** Reads, changes and writes until no other writer comes in between. */
export async function modify<T extends KubeObject>(
  { read, change, write, report }: Steps<T>,
  { attempts = 10, onConflict, signal }: ModifyOptions,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const current = await read();
    // A copy, so that a change made in place still differs from what was read.
    const changed = await change(structuredClone(current));
    if (changed === undefined || jsonEquals(changed, current)) return current;
    // A result without the version would overwrite whatever came in between.
    const { resourceVersion } = current.metadata;
    try {
      return await write({ ...changed, metadata: { ...changed.metadata, resourceVersion } });
    } catch (error) {
      if (!isApiError(error, "Conflict")) throw error;
      report(error.message);
      onConflict?.();
      if (attempt >= attempts) throw error;
    }
    await sleep(backoffMs(attempt, 10, 1000), signal);
  }
}
