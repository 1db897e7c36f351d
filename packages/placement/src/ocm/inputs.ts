import { isValidationError, jsonEquals, keyOf, type Ref } from "@kubeloom/api";
import {
  AddOnPlacementScore,
  ManagedCluster,
  ManagedClusterSet,
  ManagedClusterSetBinding,
  Placement,
  PlacementDecision,
} from "@kubeloom/api/ocm";
import type { Cache, ControllerBuilder, Operator } from "@kubeloom/runtime";
import { ownersOf } from "../decisions/layout.ts";
import { Input } from "../watch/input.ts";
import { clusterOf, HubState } from "./hub.ts";
import type { Interest } from "./interest.ts";
import { placementLabel } from "./keys.ts";

/** Keeps a hub in step with an operator's caches, and knows which Placements each change affects. */
export class HubInputs {
  readonly placements: Cache<Placement>;
  readonly decisions: Input<PlacementDecision>;
  readonly scores: Input<AddOnPlacementScore>;
  readonly #clusters: Input<ManagedCluster>;
  readonly #sets: Input<ManagedClusterSet>;
  readonly #bindings: Input<ManagedClusterSetBinding>;
  /** All but the scores, which only some Placements need. */
  readonly required: readonly Input[];
  readonly #hub = new HubState();
  /** Those whose objects from before we subscribed have yet to be copied. */
  readonly #unread: Set<Input>;
  readonly #interests = new Map<string, { ref: Ref<Placement>; interest: Interest }>();

  constructor(operator: Operator) {
    this.placements = operator.cache(Placement);
    this.decisions = new Input(operator.cache(PlacementDecision));
    this.scores = new Input(operator.cache(AddOnPlacementScore));
    this.#clusters = new Input(operator.cache(ManagedCluster));
    this.#sets = new Input(operator.cache(ManagedClusterSet));
    this.#bindings = new Input(operator.cache(ManagedClusterSetBinding));
    this.required = [this.#clusters, this.#sets, this.#bindings, this.decisions];
    this.#unread = new Set([...this.required, this.scores]);
    for (const { cache } of this.#unread) {
      cache.subscribe(({ type, object }) =>
        type === "deleted" ? this.#hub.delete(object) : this.#hub.set(object),
      );
    }
    this.placements.subscribe(({ type, object }) => type === "deleted" && this.remember(object, undefined));
  }

  get hub(): HubState {
    for (const input of this.#unread) {
      if (!input.cache.status.hasSynced) continue;
      for (const object of input.cache.list()) this.#hub.set(object);
      this.#unread.delete(input);
    }
    return this.#hub;
  }

  /** Sets which changes of clusters and scores reschedule a Placement. With `undefined`, none does. */
  remember({ metadata: { namespace, name } }: Placement, interest: Interest | undefined): void {
    const ref = { namespace, name };
    if (interest) this.#interests.set(keyOf(ref), { ref, interest });
    else this.#interests.delete(keyOf(ref));
  }

  isRemembered({ metadata }: Placement): boolean {
    return this.#interests.has(keyOf(metadata));
  }

  trigger(controller: ControllerBuilder<Placement>): void {
    const inNamespace = ({ metadata: { namespace } }: ManagedClusterSetBinding) =>
      this.placements.list({ namespace });

    this.#clusters.triggers(controller, (previous, current) => {
      const [before, after] = [previous && clusterOf(previous), current && clusterOf(current)];
      const onlyCelCanTell = jsonEquals(before, after);
      return this.#where(
        (before ?? after)?.name,
        (each) => (each.usesCel || !onlyCelCanTell) && each.clusterMatters(before, after),
      );
    });
    this.scores.triggers(controller, (previous, current) =>
      this.#where((previous ?? current)?.metadata.namespace, (each) => each.scoreMatters(previous, current)),
    );
    this.#bindings.triggers(controller, (previous, current) => {
      const binding = previous ?? current;
      return binding && !(previous && current) ? inNamespace(binding) : [];
    });
    this.#sets.triggers(controller, (previous, current) => {
      if (previous && current && jsonEquals(previous.spec, current.spec)) return [];
      const name = (previous ?? current)?.metadata.name ?? "";
      return this.hub.bindings
        .list()
        .filter(({ metadata }) => metadata.name === name)
        .flatMap(inNamespace);
    });
    this.decisions.triggers(controller, (...versions) => ownersOf(versions, placementLabel));
  }

  /** The Placements to which a change of this cluster matters. Those that have it go first: they may have to move. */
  #where(cluster: string | undefined, matters: (interest: Interest) => boolean): Ref<Placement>[] {
    const first: Ref<Placement>[] = [];
    const later: Ref<Placement>[] = [];
    for (const { ref, interest } of this.#interests.values()) {
      try {
        if (!matters(interest)) continue;
      } catch (error) {
        // CEL has cost too much. The pass reports that.
        if (!isValidationError(error)) throw error;
      }
      (this.#hub.listings.heldBy(ref).has(cluster ?? "") ? first : later).push(ref);
    }
    return first.concat(later);
  }
}
