import { isKind, type KubeObject, type Ref, type Resource } from "@kubeloom/api";
import {
  AddOnPlacementScore,
  ManagedCluster,
  ManagedClusterSet,
  ManagedClusterSetBinding,
  PlacementDecision,
} from "@kubeloom/api/ocm";
import { createStore } from "@kubeloom/indexers";
import { type Cluster, compareClusters } from "../engine/cluster.ts";
import { perObject } from "../engine/lazy.ts";
import { ocm } from "../registries/registry.ts";
import { Listings } from "./listings.ts";

/** The kinds that a Placement is decided from. */
export const hubResources: readonly Resource[] = [
  ManagedCluster,
  ManagedClusterSet,
  ManagedClusterSetBinding,
  AddOnPlacementScore,
  PlacementDecision,
];

const objects = new WeakMap<Cluster, ManagedCluster>();

export const clusterOf = perObject((object: ManagedCluster) => {
  const cluster = ocm.toCluster(object);
  objects.set(cluster, object);
  return cluster;
});

/** The object behind a cluster from {@link clusterOf}, for CEL, which reads all of it. */
export function objectOf(cluster: Cluster): ManagedCluster {
  const object = objects.get(cluster);
  if (!object) throw new TypeError(`cluster ${cluster.name} does not come from a hub`);
  return object;
}

/** What Placements are decided from, arranged so that each decision is cheap. It keeps the objects, so do not change them. */
export interface Hub {
  /** Adds or replaces an object. One that is not of `hubResources` is ignored. */
  set(object: KubeObject): void;
  delete(object: KubeObject): void;
  /** The names of the clusters that a Placement's stored decisions list. */
  heldBy(placement: Ref): string[];
  /** For kubeloom's own use. */
  readonly "~state": HubState;
}

export class HubState {
  readonly sets = createStore(ManagedClusterSet);
  readonly bindings = createStore(ManagedClusterSetBinding);
  readonly scores = createStore(AddOnPlacementScore);
  readonly listings = new Listings();
  /** In name order whenever `#ordered` says so. */
  #clusters = new Map<string, Cluster>();
  #ordered = true;
  #list: readonly Cluster[] | undefined;

  /** In name order, which makes the engine's own sorting linear. */
  get clusters(): readonly Cluster[] {
    if (!this.#ordered) {
      const sorted = [...this.#clusters.values()].sort(compareClusters);
      this.#clusters = new Map(sorted.map((cluster) => [cluster.name, cluster]));
      this.#ordered = true;
    }
    return (this.#list ??= [...this.#clusters.values()]);
  }

  cluster(name: string): Cluster | undefined {
    return this.#clusters.get(name);
  }

  set(object: KubeObject): void {
    if (isKind(ManagedCluster, object)) {
      this.#ordered &&= this.#clusters.has(object.metadata.name);
      this.#clusters.set(object.metadata.name, clusterOf(object));
      this.#list = undefined;
    } else if (isKind(ManagedClusterSet, object)) this.sets.set(object);
    else if (isKind(ManagedClusterSetBinding, object)) this.bindings.set(object);
    else if (isKind(AddOnPlacementScore, object)) this.scores.set(object);
    else if (isKind(PlacementDecision, object)) this.listings.set(object);
  }

  delete(object: KubeObject): void {
    if (isKind(ManagedCluster, object)) {
      this.#clusters.delete(object.metadata.name);
      this.#list = undefined;
    } else if (isKind(ManagedClusterSet, object)) this.sets.delete(object.metadata);
    else if (isKind(ManagedClusterSetBinding, object)) this.bindings.delete(object.metadata);
    else if (isKind(AddOnPlacementScore, object)) this.scores.delete(object.metadata);
    else if (isKind(PlacementDecision, object)) this.listings.delete(object.metadata);
  }
}

/** A hub that holds these clusters, sets, bindings, scores and decisions. */
export function createHub(initial: Iterable<KubeObject> = []): Hub {
  const state = new HubState();
  for (const object of initial) state.set(object);
  return {
    set: (object) => state.set(object),
    delete: (object) => state.delete(object),
    heldBy: (placement) => [...state.listings.heldBy(placement).keys()].sort(),
    "~state": state,
  };
}
