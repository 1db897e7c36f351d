import { isRecord, type Resource, resourceName } from "@kubeloom/api";

const eventFields = [["eventTime"], ["series", "lastObservedTime"]];

/** The fields that the server refuses unless they have exactly six decimals, where JavaScript writes three. */
const microTimeFields: Readonly<Record<string, readonly (readonly string[])[]>> = {
  "leases.coordination.k8s.io": [
    ["spec", "acquireTime"],
    ["spec", "renewTime"],
  ],
  events: eventFields,
  "events.events.k8s.io": eventFields,
};

function padded(value: unknown, [key, ...rest]: readonly string[]): unknown {
  if (key !== undefined)
    return isRecord(value) && key in value ? { ...value, [key]: padded(value[key], rest) } : value;
  const time = value instanceof Date ? value.toISOString() : value;
  if (typeof time !== "string") return value;
  return time.replace(
    /(?<=T\d\d:\d\d:\d\d)(?:\.(\d{1,5}))?(?=[Z+-])/,
    (_, digits: string = "") => `.${digits.padEnd(6, "0")}`,
  );
}

/** The same instants, in the spelling that the server takes. */
export function withMicroTimes(resource: Resource, body: object): unknown {
  return microTimeFields[resourceName(resource)]?.reduce<unknown>(padded, body) ?? body;
}
