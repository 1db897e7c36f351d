import { randomBytes } from "node:crypto";
import {
  type Client,
  describeObject,
  formatTime,
  isApiError,
  type KubeObject,
  type Logger,
  messageOf,
} from "@kubeloom/api";
import { Event } from "@kubeloom/api/core";

/** Records Kubernetes Events about one object. A failure to record is logged, never thrown. */
export interface Events {
  normal(reason: string, message: string): Promise<void>;
  warning(reason: string, message: string): Promise<void>;
}

interface Notice {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
}

const eventsRemembered = 4096;
/** The limit of `events.k8s.io`, which serves the same objects. */
const longestMessage = 1024;

/** Writes Events. A repeat raises the count of the earlier Event instead of making another. */
export class EventRecorder {
  readonly #client: Client;
  readonly #component: string;
  readonly #log: Logger;
  /** Least recently used first. */
  readonly #recent = new Map<string, Event>();

  constructor(client: Client, { component, log }: { component: string; log: Logger }) {
    this.#client = client;
    this.#component = component;
    this.#log = log;
  }

  about(object: KubeObject, signal: AbortSignal): Events {
    const recorder = (type: Notice["type"]) => (reason: string, text: string) => {
      const message = text.length > longestMessage ? `${text.slice(0, longestMessage - 1)}…` : text;
      return this.#record(object, { type, reason, message }, signal).catch((error: unknown) => {
        this.#log.warn(
          { object: describeObject(object), reason, error: messageOf(error) },
          "cannot record an Event",
        );
      });
    };
    return { normal: recorder("Normal"), warning: recorder("Warning") };
  }

  async #record(object: KubeObject, notice: Notice, signal: AbortSignal): Promise<void> {
    const key = JSON.stringify([object.metadata.uid, notice]);
    const earlier = this.#recent.get(key);
    const now = formatTime(new Date());
    const event =
      (earlier && (await this.#repeat(earlier, now, signal))) ??
      (await this.#client.create(Event, this.#newEvent(object, notice, now), { signal }));
    this.#recent.delete(key);
    this.#recent.set(key, event);
    for (const oldest of this.#recent.keys()) {
      if (this.#recent.size <= eventsRemembered) break;
      this.#recent.delete(oldest);
    }
  }

  async #repeat(
    { metadata, count = 1 }: Event,
    now: string,
    signal: AbortSignal,
  ): Promise<Event | undefined> {
    try {
      const body = { count: count + 1, lastTimestamp: now };
      return await this.#client.patch(Event, metadata, { type: "merge", body }, { signal });
    } catch (error) {
      // Events expire, after an hour by default.
      if (isApiError(error, "NotFound")) return undefined;
      throw error;
    }
  }

  #newEvent({ apiVersion, kind, metadata }: KubeObject, notice: Notice, now: string) {
    const { name, namespace, uid, resourceVersion } = metadata;
    return {
      // The server wants the Events of cluster-scoped objects in `default`.
      metadata: {
        namespace: namespace ?? "default",
        name: `${name.slice(0, 230)}.${randomBytes(8).toString("hex")}`,
      },
      involvedObject: { apiVersion, kind, name, namespace, uid, resourceVersion },
      ...notice,
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
      source: { component: this.#component },
      reportingComponent: this.#component,
    };
  }
}
