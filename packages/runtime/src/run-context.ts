import { type Client, keyOf, type KubeObject, type Logger } from "@kubeloom/api";
import type { CacheEntry } from "./cache-set.ts";
import { type ConditionReport, writeCondition } from "./conditions.ts";
import type { EventRecorder } from "./events.ts";
import type { ReconcileContext } from "./reconciler.ts";
import type { Term } from "./term.ts";

interface Surroundings {
  readonly primary: CacheEntry;
  readonly term: Term;
  readonly log: Logger;
  readonly recorder: EventRecorder;
}

/** What one run on `object` is handed. */
export function runContext(
  object: KubeObject,
  { primary, term, log, recorder }: Surroundings,
): ReconcileContext {
  const { signal, fence } = term;
  const { feed, partial } = primary.informer;
  const client: Client = fence(feed.client);
  // An Event must name the real kind, which a cut-down object does not carry.
  const subject = partial
    ? { ...object, apiVersion: feed.resource.apiVersion, kind: feed.resource.kind }
    : object;
  return {
    client,
    fence,
    signal,
    log: log.child({ key: keyOf(object.metadata) }),
    events: recorder.about(subject, client),
    setCondition: (report: ConditionReport) => writeCondition(object, report, { primary, client, signal }),
  };
}
