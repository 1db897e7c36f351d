export type ConditionStatus = "True" | "False" | "Unknown";

/** A standard status condition. */
export interface Condition {
  readonly type: string;
  readonly status: ConditionStatus;
  readonly reason: string;
  readonly message: string;
  readonly lastTransitionTime: string;
  readonly observedGeneration?: number;
}

/** A time as the server writes it in most fields: UTC, in whole seconds. */
export function formatTime(time: Date): string {
  return `${time.toISOString().slice(0, -5)}Z`;
}

export function findCondition<C extends { readonly type?: string }>(
  conditions: readonly C[] | undefined,
  type: string,
): C | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** The status of a condition. One that was never reported is `Unknown`. */
export function conditionStatus(
  conditions: readonly { readonly type?: string; readonly status?: string }[] | undefined,
  type: string,
): ConditionStatus {
  const status = findCondition(conditions, type)?.status;
  return status === "True" || status === "False" ? status : "Unknown";
}

/** A new list with this condition set. `lastTransitionTime` moves to `now` only if the status changes. */
export function setCondition(
  conditions: readonly Condition[] | undefined,
  condition: Omit<Condition, "lastTransitionTime">,
  now: Date,
): Condition[] {
  const list = conditions ?? [];
  const previous = findCondition(list, condition.type);
  const lastTransitionTime =
    previous?.status === condition.status ? previous.lastTransitionTime : formatTime(now);
  const next = { ...condition, lastTransitionTime };
  return previous ? list.map((other) => (other === previous ? next : other)) : [...list, next];
}
