import { type KubeObject, resourceName } from "@kubeloom/api";
import type { Cache, ControllerBuilder, Mapper, ReconcileContext } from "@kubeloom/runtime";

type Targets<T extends KubeObject> = ReturnType<Mapper<unknown, T>>;

/** The objects that a change affects. An addition has no `previous`, a deletion no `current`. */
export type Affected<W, T extends KubeObject> = (
  previous: W | undefined,
  current: W | undefined,
) => Targets<T>;

/** A kind that decisions depend on, and that may go away. */
export class Input<W extends KubeObject = KubeObject> {
  readonly cache: Cache<W>;
  /** The server's answer, good until another object vanishes. */
  #served: Promise<boolean> | undefined;

  constructor(cache: Cache<W>) {
    this.cache = cache;
    cache.subscribe(({ type }) => {
      if (type === "deleted") this.#served = undefined;
    });
  }

  /** Why it cannot be read now, if that is so. */
  get outage(): string | undefined {
    const { state, lastError } = this.cache.status;
    if (state === "synced") return undefined;
    return lastError?.message ?? `${resourceName(this.cache.resource)} cannot be read yet`;
  }

  /** Why its objects that vanished may not really be gone: deleting a CRD deletes them while it still looks served. */
  async removal(signal: AbortSignal): Promise<string | undefined> {
    let served = false;
    try {
      served = !this.outage && (await (this.#served ??= this.cache.confirmServed({ signal })));
    } finally {
      if (!served) this.#served = undefined;
    }
    return served ? undefined : `the server no longer serves ${resourceName(this.cache.resource)}`;
  }

  /** Like `controller.watches`, but `affected` sees both versions at once, and the controller runs through an outage. */
  triggers<T extends KubeObject>(controller: ControllerBuilder<T>, affected: Affected<W, T>): void {
    const updates = new WeakMap<W, Targets<T>>();
    const map = (object: W) => {
      const targets = updates.get(object);
      if (updates.delete(object) && targets) return targets;
      return this.cache.get(object.metadata) === object
        ? affected(undefined, object)
        : affected(object, undefined);
    };
    controller.watches(this.cache, map, {
      optional: true,
      when(previous, current) {
        updates.set(previous, []).set(current, affected(previous, current));
        return true;
      },
    });
  }
}

export function keepDecisions({ events }: ReconcileContext, reason: string, why: string): Promise<void> {
  return events.warning(reason, `Keeping the decisions: ${why}`);
}
