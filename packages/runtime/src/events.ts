import { randomBytes } from "node:crypto";
import {
  type Client,
  describeObject,
  formatTime,
  type InputOf,
  isApiError,
  type KubeObject,
  type Logger,
  messageOf,
} from "@kubeloom/api";
import { Event } from "@kubeloom/api/core";

/** Records Kubernetes Events about one object. A failure is logged, never thrown, so a call need not be awaited. */
export interface Events {
  normal(reason: string, message: string): Promise<void>;
  warning(reason: string, message: string): Promise<void>;
}

interface Notice {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
}

/** The repeats of one notice about one object. */
interface Series {
  count: number;
  stored?: { readonly metadata: Pick<Event["metadata"], "name" | "namespace">; readonly count: number };
  /** The last write in line. Each stores the count of its moment, so those behind it often have nothing to do. */
  writes: Promise<void>;
}

const seriesRemembered = 4096;
/** The limit of `events.k8s.io`, which serves the same objects. */
const longestMessage = 1024;

/** Writes Events. A repeat raises the count of the earlier Event instead of making another. */
export class EventRecorder {
  readonly #component: string;
  readonly #log: Logger;
  /** Least recently used first. */
  readonly #recent = new Map<string, Series>();

  constructor(component: string, log: Logger) {
    this.#component = component;
    this.#log = log;
  }

  about(object: KubeObject, client: Client): Events {
    return {
      normal: (reason, message) => this.#record(object, { type: "Normal", reason, message }, client),
      warning: (reason, message) => this.#record(object, { type: "Warning", reason, message }, client),
    };
  }

  /** Resolves when what has been recorded so far is written. */
  async flush(): Promise<void> {
    await Promise.all([...this.#recent.values()].map(({ writes }) => writes));
  }

  #record(object: KubeObject, notice: Notice, client: Client): Promise<void> {
    const { type, reason, message: text } = notice;
    const message = text.length > longestMessage ? `${text.slice(0, longestMessage - 1)}…` : text;
    const series = this.#seriesOf(JSON.stringify([object.metadata.uid, type, reason, message]));
    series.count++;
    series.writes = series.writes
      .then(() => this.#write(series, client, () => this.#newEvent(object, { type, reason, message })))
      .catch((error: unknown) => {
        const fields = { object: describeObject(object), reason, error: messageOf(error) };
        this.#log.warn(fields, "cannot record an Event");
      });
    return series.writes;
  }

  #seriesOf(key: string): Series {
    const series = this.#recent.get(key) ?? { count: 0, writes: Promise.resolve() };
    this.#recent.delete(key);
    this.#recent.set(key, series);
    for (const oldest of this.#recent.keys()) {
      if (this.#recent.size <= seriesRemembered) break;
      this.#recent.delete(oldest);
    }
    return series;
  }

  async #write(series: Series, client: Client, fresh: () => InputOf<typeof Event>): Promise<void> {
    const { count, stored } = series;
    if (stored?.count === count) return;
    const body = { count, lastTimestamp: formatTime(new Date()) };
    const repeated =
      stored &&
      (await client.patch(Event, stored.metadata, { type: "merge", body }).catch((error: unknown) => {
        // Events expire, after an hour by default.
        if (!isApiError(error, "NotFound")) throw error;
      }));
    const { name, namespace } = (repeated ?? (await client.create(Event, { ...fresh(), ...body }))).metadata;
    series.stored = { metadata: { name, namespace }, count };
  }

  #newEvent({ apiVersion, kind, metadata }: KubeObject, notice: Notice): InputOf<typeof Event> {
    const { name, namespace, uid, resourceVersion } = metadata;
    return {
      // The server wants the Events of cluster-scoped objects in `default`.
      metadata: {
        namespace: namespace ?? "default",
        name: `${name.slice(0, 230)}.${randomBytes(8).toString("hex")}`,
      },
      involvedObject: { apiVersion, kind, name, namespace, uid, resourceVersion },
      ...notice,
      firstTimestamp: formatTime(new Date()),
      source: { component: this.#component },
      reportingComponent: this.#component,
    };
  }
}
