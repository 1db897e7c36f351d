import {
  controllerOf,
  controllerReference,
  describeObject,
  type KubeObject,
  type Labels,
  labelValue,
} from "@kubeloom/api";
import { PlacementDecision } from "@kubeloom/api/ocm";
import type { Cache, ReconcileContext } from "@kubeloom/runtime";
import type { WantedDecision } from "./layout.ts";
import { orderWrites } from "./steps.ts";

export interface DecisionUpdate {
  readonly owner: KubeObject & { readonly metadata: { readonly namespace: string } };
  readonly cache: Cache<PlacementDecision>;
  /** The objects that carry the owner's label. */
  readonly stored: readonly PlacementDecision[];
  readonly wanted: readonly WantedDecision[];
  /** Set on the first object once all entries are written. */
  readonly annotations?: Labels;
}

/** The names of the objects that were written. */
export interface Written {
  readonly created: ReadonlySet<string>;
  readonly updated: ReadonlySet<string>;
  readonly deleted: ReadonlySet<string>;
}

/** Says so if something else controls a wanted object, as when a Placement and a PlacementRule share a name. */
export function nameClash({ owner, cache, wanted }: DecisionUpdate): string | undefined {
  const { namespace, name: ownerName } = owner.metadata;
  for (const { name } of wanted) {
    const object = cache.get({ namespace, name });
    const other = object && controllerOf(object);
    if (other && (other.kind !== owner.kind || other.name !== ownerName)) {
      return `${describeObject(object)} belongs to ${other.kind} ${other.name}`;
    }
  }
  return undefined;
}

const includes = (map: Labels | undefined, entries: Labels) =>
  Object.entries(entries).every(([key, value]) => labelValue(map, key) === value);

/**
 * Makes the owner's PlacementDecisions the wanted ones. It stops at the first failure and deletes last,
 * so a cluster that stays is never unlisted. It returns once the cache shows what it wrote.
 */
export async function writeDecisions(
  update: DecisionUpdate,
  { client, signal }: ReconcileContext,
): Promise<Written> {
  const { owner, cache, stored, wanted, annotations = {} } = update;
  const { namespace } = owner.metadata;
  const reference = controllerReference(owner);
  const known = [...stored, ...wanted.flatMap(({ name }) => cache.get({ namespace, name }) ?? [])];
  const objects = new Map(known.map((object) => [object.metadata.name, object]));
  const written = { created: new Set<string>(), updated: new Set<string>(), deleted: new Set<string>() };
  const first = wanted[0]?.name;

  // Each write holds only for the version that was read, so a stale cache gives a conflict and a new pass.
  async function patch(
    { metadata }: PlacementDecision,
    body: Partial<Pick<PlacementDecision, "status">> & { metadata?: object },
  ) {
    const guarded = { ...body, metadata: { ...body.metadata, resourceVersion: metadata.resourceVersion } };
    const writer = body.status ? client.status : client;
    objects.set(
      metadata.name,
      await writer.patch(PlacementDecision, metadata, { type: "merge", body: guarded }, { signal }),
    );
    if (!written.created.has(metadata.name)) written.updated.add(metadata.name);
  }

  async function ensure({ name, labels }: WantedDecision): Promise<void> {
    const object = objects.get(name);
    if (!object) {
      const metadata = {
        namespace,
        name,
        labels,
        ownerReferences: [reference],
        ...(name === first && { annotations }),
      };
      objects.set(name, await client.create(PlacementDecision, { metadata }, { signal }));
      written.created.add(name);
    } else if (!includes(object.metadata.labels, labels) || controllerOf(object)?.uid !== reference.uid) {
      const others = object.metadata.ownerReferences?.filter(
        ({ controller, uid }) => !controller && uid !== reference.uid,
      );
      await patch(object, { metadata: { labels, ownerReferences: [...(others ?? []), reference] } });
    }
  }

  try {
    const entries = new Map([...objects].map(([name, { status }]) => [name, status?.decisions]));
    for (const object of wanted) await ensure(object);
    for (const step of orderWrites(entries, wanted)) {
      const object = objects.get(step.name);
      if (object) await patch(object, { status: { decisions: step.entries } });
    }
    const head = first === undefined ? undefined : objects.get(first);
    if (head && !includes(head.metadata.annotations, annotations))
      await patch(head, { metadata: { annotations } });

    const names = new Set(wanted.map(({ name }) => name));
    for (const { metadata } of stored) {
      if (names.has(metadata.name) || metadata.deletionTimestamp) continue;
      await client.delete(PlacementDecision, metadata, { signal, preconditions: { uid: metadata.uid } });
      written.deleted.add(metadata.name);
    }
    return written;
  } finally {
    // Also after a failure: the next pass must not take the held clusters from before these writes.
    for (const [name, object] of objects) {
      if (written.deleted.has(name)) await cache.waitForDeletion(object, { signal });
      else if (written.created.has(name) || written.updated.has(name))
        await cache.waitFor(object, { signal });
    }
  }
}
