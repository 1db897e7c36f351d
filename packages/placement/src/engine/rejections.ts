import { compareNames } from "@kubeloom/api";
import type { Cluster } from "./cluster.ts";
import type { RejectedVerdict, RejectionCount } from "./decision.ts";
import type { Filter } from "./filters.ts";

interface Cause {
  readonly filter: string;
  readonly reason: string;
  count: number;
}

/** The clusters that one pass rejects. They share a few causes, so none needs a record of its own until asked. */
export class Rejections {
  readonly #clusters: Cluster[] = [];
  /** The cause of each of those. */
  readonly #causes: Cause[] = [];
  readonly #byFilter = new Map<string, Map<string, Cause>>();
  #last: Cause | undefined;

  /** Whether the cluster passes every filter. If not, it is added. */
  test(cluster: Cluster, filters: readonly Filter[]): boolean {
    for (const filter of filters) {
      const reason = filter.reject(cluster);
      if (reason === undefined) continue;
      this.add(cluster, filter.name, reason);
      return false;
    }
    return true;
  }

  add(cluster: Cluster, filter: string, reason: string): void {
    if (this.#last?.reason !== reason || this.#last.filter !== filter)
      this.#last = this.#cause(filter, reason);
    this.#last.count++;
    this.#clusters.push(cluster);
    this.#causes.push(this.#last);
  }

  /** In the order in which they were added. */
  verdicts(): RejectedVerdict[] {
    return this.#clusters.map((cluster, i) => {
      const { filter = "", reason = "" } = this.#causes[i] ?? {};
      return { cluster, outcome: "rejected", filter, reason };
    });
  }

  counts(): RejectionCount[] {
    return [...this.#byFilter.values()]
      .flatMap((causes) => [...causes.values()])
      .sort(
        (a, b) => b.count - a.count || compareNames(a.reason, b.reason) || compareNames(a.filter, b.filter),
      );
  }

  #cause(filter: string, reason: string): Cause {
    let causes = this.#byFilter.get(filter);
    if (!causes) this.#byFilter.set(filter, (causes = new Map<string, Cause>()));
    let cause = causes.get(reason);
    if (!cause) causes.set(reason, (cause = { filter, reason, count: 0 }));
    return cause;
  }
}
