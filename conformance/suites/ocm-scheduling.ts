import { formatTime, isValidationError, jsonEquals, type KubeObject } from "@kubeloom/api";
import type { ManagedCluster, ManagedClusterSetBinding, Placement } from "@kubeloom/api/ocm";
import { type Filter, notTerminating, place, tolerate } from "@kubeloom/placement";
import { boundSets, eligibleSets, inSets } from "../../packages/placement/src/ocm/cluster-sets.ts";
import { runPlan } from "../../packages/placement/src/ocm/decide.ts";
import { clusterOf, createHub } from "../../packages/placement/src/ocm/hub.ts";
import { planPlacement } from "../../packages/placement/src/ocm/plan.ts";
import { matchPredicates } from "../../packages/placement/src/ocm/predicates.ts";
import { prioritizersOf, Scoring } from "../../packages/placement/src/ocm/prioritizers.ts";
import { type Actual, asSet, Difference, type Suite, unless } from "../suite.ts";

interface Input {
  readonly now?: string;
  readonly placement: Placement;
  readonly clusters?: ManagedCluster[];
  readonly objects?: KubeObject[];
}

type Names = Partial<Record<"clusters" | "afterPredicates" | "afterTaints", string[]>>;
type Selector = NonNullable<Placement["spec"]["predicates"]>[number]["requiredClusterSelector"];

const hubOf = (objects: readonly KubeObject[] = []) => createHub(objects)["~state"];

/** The case's clusters are the candidates, whatever other clusters and sets its objects have. */
function read({ now, placement, clusters = [], objects = [] }: Input) {
  const hub = hubOf([...objects.filter(({ kind }) => kind !== "ManagedCluster"), ...clusters]);
  const held = hub.listings.heldBy(placement.metadata);
  return {
    hub,
    now: now ? new Date(now) : new Date(),
    isHeld: ({ name }: { name: string }) => held.has(name),
    passing: (filters: readonly Filter[], order?: string[]) =>
      asSet(
        place(hub.clusters, { filters }).selected.map(({ name }) => name),
        order,
      ),
  };
}

/** The cases are Go values that never met the CRD, so a weight that is left out is 0. */
function withGoWeights(placement: Placement): Placement {
  const policy = placement.spec.prioritizerPolicy;
  const configurations = policy?.configurations?.map((each) => ({ weight: 0, ...each }));
  return { ...placement, spec: { ...placement.spec, prioritizerPolicy: { ...policy, configurations } } };
}

function withSpec(placement: Placement, spec: Placement["spec"]): Placement {
  return { ...placement, spec: { ...placement.spec, ...spec } };
}

/** A misconfigured placement selects nothing anew. Keeping its decisions is the controller's part. */
function orMisconfigured(attempt: () => Actual, nothing: Actual): Actual {
  return unless(
    isValidationError,
    () => ({ ...nothing, misconfigured: true }),
    () => ({ ...attempt(), misconfigured: false }),
  );
}

function validatedAnyway(input: Input, actual: Actual, expected: Actual) {
  if (input.clusters?.length || !actual.misconfigured || expected.misconfigured !== false) return actual;
  const reason = "a spec is checked even when no cluster is left to filter, so that the decisions stay";
  return new Difference(reason, { actual, intended: { ...expected, misconfigured: true } });
}

function schedule(input: Input, expected: Names): Actual {
  const { hub, now, passing } = read(input);
  const nothing = { selected: [], unscheduled: 0 };
  return orMisconfigured(() => {
    const plan = planPlacement(withGoWeights(input.placement), hub, { now });
    const filters = [plan.predicates, plan.taints];
    const result = runPlan({ ...plan, filters }, {});
    const ranked = result.verdicts.filter((verdict) => verdict.outcome !== "rejected");
    const column = (name: string) =>
      Object.fromEntries(
        ranked.flatMap(({ cluster, scores }) => (name in scores ? [[cluster.name, scores[name]]] : [])),
      );
    return {
      selected: result.selected.map(({ name }) => name),
      unscheduled: result.unscheduled,
      afterPredicates: passing([plan.predicates], expected.afterPredicates),
      afterTaints: passing(filters, expected.afterTaints),
      prioritizers: Object.fromEntries(
        plan.prioritizers.map(({ name, weight }) => [name, { weight, scores: column(name) }]),
      ),
      totals: Object.fromEntries(ranked.map(({ cluster, total }) => [cluster.name, total])),
      requeueAt: result.expiresAt ? formatTime(result.expiresAt) : null,
      warning: result.warnings.length > 0,
    };
  }, nothing);
}

export const suite: Suite = {
  schedule(input: Input, expected: Names & Actual) {
    const actual = schedule(input, expected);
    const { placement } = input;
    const { numberOfClusters = 0, prioritizerPolicy } = placement.spec;
    if (numberOfClusters < 0) {
      return new Difference("a negative numberOfClusters is misconfigured", {
        actual,
        intended: { misconfigured: true },
      });
    }
    const all = prioritizerPolicy?.configurations ?? [];
    const last = all.filter(
      ({ scoreCoordinate: own }, i) =>
        !own?.addOn ||
        !all.slice(i + 1).some(({ scoreCoordinate }) => jsonEquals(scoreCoordinate?.addOn, own.addOn)),
    );
    if (last.length === all.length) return validatedAnyway(input, actual, expected);
    const once = withSpec(placement, { prioritizerPolicy: { ...prioritizerPolicy, configurations: last } });
    const intended = schedule({ ...input, placement: once }, expected);
    return new Difference("of repeated add-on scores the last counts; upstream adds them up", {
      actual,
      intended,
    });
  },

  score(input: Input & { prioritizer: string }) {
    const { hub, now, isHeld } = read(input);
    const [builtIn, resourceName = "", scoreName = ""] = input.prioritizer.split("/");
    const scoreCoordinate =
      builtIn === "AddOn" ? { type: "AddOn", addOn: { resourceName, scoreName } } : { builtIn };
    const placement = withSpec(input.placement, {
      prioritizerPolicy: { mode: "Exact", configurations: [{ scoreCoordinate }] },
    });
    const scoring = new Scoring({ hub, now, isHeld, placement: placement.metadata });
    const scorers = prioritizersOf(placement).map((each) => scoring.scorerFor(each));
    const verdicts = place(hub.clusters, { scorers }).selectedVerdicts;
    return {
      scores: Object.fromEntries(
        verdicts.map(({ cluster, scores }) => [cluster.name, scores[input.prioritizer]]),
      ),
      warning: scoring.warnings.length > 0,
    };
  },

  predicate(input: Input, expected: Names & Actual) {
    const { hub, passing } = read(input);
    const attempt = () => ({ clusters: passing([matchPredicates(input.placement, hub)], expected.clusters) });
    return validatedAnyway(
      input,
      { requeueAt: null, ...orMisconfigured(attempt, { clusters: [] }) },
      expected,
    );
  },

  taints(input: Input, expected: Names & Actual) {
    const { hub, now, isHeld, passing } = read(input);
    const attempt = () => {
      const filter = tolerate(input.placement.spec.tolerations ?? [], { now, held: isHeld });
      const staying = place(hub.clusters.filter(isHeld), { filters: [filter] }).selected;
      const end = Math.min(...staying.map((cluster) => filter.toleratedUntil(cluster)));
      return {
        clusters: passing([filter], expected.clusters),
        requeueAt: end < Infinity ? formatTime(new Date(end)) : null,
      };
    };
    return validatedAnyway(input, orMisconfigured(attempt, { clusters: [], requeueAt: null }), expected);
  },

  matches({
    selector,
    cluster,
    objects,
  }: {
    selector: Selector;
    cluster: ManagedCluster;
    objects?: KubeObject[];
  }) {
    const placement: Placement = {
      apiVersion: "cluster.open-cluster-management.io/v1beta1",
      kind: "Placement",
      metadata: { namespace: "default", name: "test" },
      spec: { predicates: [{ requiredClusterSelector: selector }] },
    };
    const attempt = () => ({
      matches: matchPredicates(placement, hubOf(objects)).reject(clusterOf(cluster)) === undefined,
    });
    return orMisconfigured(attempt, { matches: false });
  },

  validBindings: (
    { namespace, objects }: Input & { namespace: string },
    expected: { bindings?: string[] },
  ) => ({
    bindings: asSet(boundSets(hubOf(objects), namespace), expected.bindings),
  }),

  eligibleSets(
    input: Input & { bindings: ManagedClusterSetBinding[] },
    expected: { clusterSets?: string[] },
  ) {
    const bound = input.bindings.map(({ metadata }) => metadata.name);
    return { clusterSets: asSet(eligibleSets(input.placement, bound), expected.clusterSets) };
  },

  availableClusters({ clusterSets, objects }: Input & { clusterSets: string[] }, expected: Names) {
    const hub = hubOf(objects);
    return unless(
      isValidationError,
      () => ({ error: true }),
      () => {
        const { selected } = place(hub.clusters, { filters: [inSets(hub, clusterSets), notTerminating] });
        return {
          error: false,
          clusters: asSet(
            selected.map(({ name }) => name),
            expected.clusters,
          ),
        };
      },
    );
  },
};
