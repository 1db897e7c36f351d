import { integer, intOrString, list, map, object, string } from "./shape.ts";

export const conditions = list(
  object(
    {
      type: string,
      status: string,
      reason: string,
      message: string,
      lastTransitionTime: string,
      observedGeneration: integer,
    },
    "type",
    "status",
  ),
);

export const selectorExpressions = list(
  object({ key: string, operator: string, values: list(string) }, "key", "operator"),
);

export const labelSelector = object({ matchLabels: map(string), matchExpressions: selectorExpressions });

export const quantities = map(intOrString);

export const taints = list(
  object({ key: string, value: string, effect: string, timeAdded: string }, "key", "effect"),
);
