import {
  type Client,
  describeObject,
  groupOf,
  jsonEquals,
  keyOf,
  type KubeObject,
  type Resource,
  resourceName,
} from "@kubeloom/api";
import type { FileObject } from "../files/parse.ts";
import { asObjectOf, isOfKind } from "../files/typed.ts";
import { note } from "../output.ts";

interface Entry {
  readonly object: KubeObject;
  /** Where in a file it is. Absent for an object from the hub. */
  readonly origin?: string;
}

const lettersOf = (kind: string) =>
  kind
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z]/g, "");

/** A cluster that was passed over for a slip in its `kind` would change the result without a word. */
function refuseMisspelling({ origin, value }: FileObject, resources: readonly Resource[]): void {
  const meant = resources.find(
    ({ group, kind }) => group === groupOf(value.apiVersion) && lettersOf(kind) === lettersOf(value.kind),
  );
  if (meant) throw new Error(`${origin}: kind must be spelled ${meant.kind}, not ${value.kind}`);
}

/** The objects that a run decides from, by kind. */
export class Objects {
  readonly #kinds: Map<Resource, Map<string, Entry>>;

  constructor(resources: readonly Resource[]) {
    this.#kinds = new Map(resources.map((resource) => [resource, new Map<string, Entry>()]));
  }

  list<T extends KubeObject>(resource: Resource<T>): T[] {
    // Each object was listed or validated as the resource that it is filed under.
    return [...(this.#kinds.get(resource)?.values() ?? [])].map(({ object }) => object as T);
  }

  originOf(resource: Resource, { metadata }: KubeObject): string | undefined {
    return this.#kinds.get(resource)?.get(keyOf(metadata))?.origin;
  }

  /** Adds the hub's objects of those of these kinds that it serves, and returns the kinds that it does not. */
  async addFromHub(client: Client, resources: readonly Resource[]): Promise<string[]> {
    const unserved = await Promise.all(
      resources.map(async (resource) => {
        if (!(await client.discover(resource))) return [resourceName(resource)];
        const entries = this.#kinds.get(resource);
        for (const object of await client.list(resource)) {
          const key = keyOf(object.metadata);
          const file = entries?.get(key);
          // As when the file is applied, the status stays unless the file has one.
          const status = "status" in object && { status: object.status };
          entries?.set(key, file ? { ...file, object: { ...status, ...file.object } } : { object });
        }
        return [];
      }),
    );
    return unserved.flat();
  }

  /** Other kinds are passed over. As with `kubectl apply`, the last of several objects of one name counts. */
  addFromFiles(files: readonly FileObject[]): void {
    const kinds = [...this.#kinds];
    for (const file of files) {
      const [resource, entries] = kinds.find(([each]) => isOfKind(file, each)) ?? [];
      if (!resource || !entries) {
        refuseMisspelling(file, [...this.#kinds.keys()]);
        continue;
      }
      const object = asObjectOf(resource, file);
      const earlier = entries.get(keyOf(object.metadata));
      if (earlier && !jsonEquals(earlier.object, object)) {
        note(`${file.origin}: ${describeObject(object)} replaces the one at ${earlier.origin}`);
      }
      entries.set(keyOf(object.metadata), { object, origin: file.origin });
    }
  }
}
