/** What the product gave. It is compared with the case on the keys that the case expects. */
export type Actual = Readonly<Record<string, unknown>>;

/** An op returns this for a case whose feature is not built yet. */
export const skipped = Symbol("skipped");

/** For a case in which the product departs from upstream on purpose. It must then give `intended`. */
export class Difference {
  readonly reason: string;
  readonly actual: Actual;
  readonly intended: Actual;

  constructor(reason: string, { actual, intended }: { actual: Actual; intended: Actual }) {
    this.reason = reason;
    this.actual = actual;
    this.intended = intended;
  }
}

type Outcome = Actual | Difference | typeof skipped;

/** Each op states the type of its own input, which comes from the case file unchecked. */
export type Op = (input: never, expected: never) => Outcome | Promise<Outcome>;

/** The ops of one case file, by `input.op`. Cases with no op use `default`. */
export type Suite = Readonly<Record<string, Op>>;

/** Puts a result in the order of the expected list, where the case compares sets. */
export function asSet(actual: Iterable<string>, expected: readonly string[] = []): string[] {
  return [...actual].sort((a, b) => expected.indexOf(a) - expected.indexOf(b));
}

/** The result of `attempt`, or of `refused` if it throws an error that `isRefusal` accepts. */
export function unless<E>(
  isRefusal: (error: unknown) => error is E,
  refused: (error: E) => Actual,
  attempt: () => Actual,
): Actual {
  try {
    return attempt();
  } catch (error) {
    if (isRefusal(error)) return refused(error);
    throw error;
  }
}
