import {
  boolYaml11Tag,
  constructFromEvents,
  dump,
  type Event,
  EVENT_ID,
  FAILSAFE_SCHEMA,
  floatCoreTag,
  intYaml11Tag,
  mergeTag,
  NOT_RESOLVED,
  nullYaml11Tag,
  parseEvents,
  YAMLException,
} from "js-yaml";

export interface YamlDocument {
  /** Where it starts, such as `fleet.yaml:12`. */
  readonly origin: string;
  readonly value: unknown;
}

/** As kubectl reads: YAML 1.1's `yes`, `0644` and merge keys, but dates and `12:30` stay text. */
const schema = FAILSAFE_SCHEMA.withTags(
  nullYaml11Tag,
  boolYaml11Tag,
  {
    ...intYaml11Tag,
    resolve: (text, ...rest) => (text.includes(":") ? NOT_RESOLVED : intYaml11Tag.resolve(text, ...rest)),
  },
  floatCoreTag,
  mergeTag,
);

/** Deep enough for a CRD that embeds a Pod template many times over. */
const maxDepth = 200;
/** Aliases may make the content this many times the size of the text, or of a megabyte. */
const maxExpansion = 20;

/** The size of a value with its aliases written out, found without writing them out. A cycle is infinite. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length + 1 : 1;
  let size = sizes.get(value);
  if (size !== undefined) return size;
  sizes.set(value, Infinity);
  size = 1;
  for (const [key, field] of Object.entries(value)) size += key.length + expandedSize(field, sizes);
  sizes.set(value, size);
  return size;
}

/** The line on which each document's content starts. */
function startLines(text: string, events: readonly Event[]): number[] {
  const lines: number[] = [];
  let line = 1;
  let lineEnd = text.indexOf("\n");
  events.forEach((event, i) => {
    if (events[i - 1]?.type !== EVENT_ID.DOCUMENT) return;
    const start = "start" in event ? event.start : "valueStart" in event ? event.valueStart : 0;
    for (; lineEnd >= 0 && lineEnd < start; lineEnd = text.indexOf("\n", lineEnd + 1)) line++;
    lines.push(line);
  });
  return lines;
}

/** The documents of a YAML or JSON text. Values that come from one anchor are one shared object. */
export function parseYaml(text: string, file: string): YamlDocument[] {
  const budget = maxExpansion * Math.max(text.length, 2 ** 20);
  try {
    const events = parseEvents(text, { maxDepth });
    const values = constructFromEvents(events, {
      source: text,
      schema,
      maxTotalMergeKeys: budget / maxExpansion,
    });
    if (events.some(({ type }) => type === EVENT_ID.ALIAS) && expandedSize(values, new Map()) > budget) {
      throw new Error(`${file}: its aliases expand it more than ${maxExpansion} times`);
    }
    const lines = startLines(text, events);
    return values.map((value, i) => ({ origin: `${file}:${lines[i]}`, value }));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Error(`${file}:${(error.mark?.line ?? 0) + 1}: not valid YAML: ${error.reason}`, {
      cause: error,
    });
  }
}

/** YAML documents that kubectl reads back as they are: words such as `on` get quotes. */
export function formatYaml(values: readonly unknown[]): string {
  return values.map((value) => dump(value, { noRefs: true, skipInvalid: true, lineWidth: -1 })).join("---\n");
}
