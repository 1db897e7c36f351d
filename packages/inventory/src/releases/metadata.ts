import { isRecord } from "@kubeloom/api";
import { Provider } from "@kubeloom/api/cluster-api";
import { parseDocument } from "./document.ts";

interface Minor {
  readonly major: number;
  readonly minor: number;
}

export interface ReleaseSeries extends Minor {
  readonly contract: string;
}

function seriesOf(entry: unknown, position: number): ReleaseSeries {
  const field = `releaseSeries[${position}]`;
  if (!isRecord(entry)) throw new Error(`${field} must have major, minor and contract`);
  const number = (name: keyof Minor) => {
    const value = entry[name] ?? 0;
    if (typeof value === "number" && Number.isInteger(value) && value >= 0) return value;
    throw new Error(`${field}.${name} must be a whole number, without quotes`);
  };
  const { contract } = entry;
  if (typeof contract !== "string" || !contract) throw new Error(`${field}.contract must name a contract`);
  return { major: number("major"), minor: number("minor"), contract };
}

/** The release series in the text of a metadata.yaml. Throws if it is invalid. */
export function parseMetadata(text: string): ReleaseSeries[] {
  const { apiVersion, kind, releaseSeries } = parseDocument(text);
  if (apiVersion !== Provider.apiVersion) throw new Error(`apiVersion must be ${Provider.apiVersion}`);
  if (kind && kind !== "Metadata") throw new Error("kind must be Metadata");
  if (!Array.isArray(releaseSeries) || releaseSeries.length === 0) {
    throw new Error("releaseSeries must list at least one series");
  }
  return releaseSeries.map(seriesOf);
}

const compareMinors = (a: Minor, b: Minor) => a.major - b.major || a.minor - b.minor;

export function contractOf(series: readonly ReleaseSeries[], version: Minor): string | undefined {
  return series.find((each) => compareMinors(each, version) === 0)?.contract;
}

/** The highest series on a contract. */
export function seriesForContract(
  series: readonly ReleaseSeries[],
  contract: string,
): ReleaseSeries | undefined {
  return series
    .filter((each) => each.contract === contract)
    .sort(compareMinors)
    .at(-1);
}

/** The contracts of this version's series and of the later ones, sorted as text. */
export function contractsFrom(series: readonly ReleaseSeries[], version: Minor): string[] {
  const ahead = series.filter((each) => compareMinors(each, version) >= 0);
  return [...new Set(ahead.map(({ contract }) => contract))].sort();
}
