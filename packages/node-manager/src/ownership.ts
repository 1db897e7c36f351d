import { isRecord, type KubeObject, type Labels, labelValue, ValidationError } from "@kubeloom/api";

/**
 * Records which owner set what on a node, as JSON:
 * `{"version":1,"owners":{"<owner>":{"labels":{…},"annotations":{…},"taints":{"<key>:<effect>":"<value>"}}}}`.
 */
export const ownershipAnnotation = "kubeloom.dev/ownership";
const formatVersion = 1;

/** What one owner keeps on a node, with the values that it set. */
export interface Claim {
  readonly labels?: Labels;
  readonly annotations?: Labels;
  /** By `key:effect`. */
  readonly taints?: Labels;
}

export type Ownership = ReadonlyMap<string, Claim>;

function isClaim(claim: unknown): claim is Claim {
  const isTextMap = (map: unknown) =>
    isRecord(map) && Object.values(map).every((value) => typeof value === "string");
  return isRecord(claim) && Object.values(claim).every(isTextMap);
}

/** The annotation's text, or `null` to remove it when no owner is left. */
export function formatOwnership(owners: Ownership): string | null {
  return owners.size > 0
    ? JSON.stringify({ version: formatVersion, owners: Object.fromEntries(owners) })
    : null;
}

/**
 * The node's ownership record, by owner.
 * @throws ValidationError if the record is damaged or from a later release, since a guess could remove the wrong keys.
 */
export function readOwnership({ metadata }: Pick<KubeObject, "metadata">): Ownership {
  const text = labelValue(metadata.annotations, ownershipAnnotation);
  if (text === undefined) return new Map();
  const refuse = (message: string): never => {
    const field = `metadata.annotations["${ownershipAnnotation}"]`;
    throw new ValidationError(`Node ${metadata.name}`, [{ field, message }]);
  };
  let record: unknown;
  try {
    record = JSON.parse(text);
  } catch {
    return refuse("is not JSON");
  }
  if (!isRecord(record) || record.version !== formatVersion)
    return refuse(`is not of version ${formatVersion}`);
  const { owners } = record;
  if (!isRecord(owners)) return refuse("has no owners");
  return new Map(
    Object.entries(owners).map(([owner, claim]) => [
      owner,
      isClaim(claim) ? claim : refuse("has a damaged entry"),
    ]),
  );
}

/** The node's labels without those that an owner has set. */
export function unownedLabels(node: Pick<KubeObject, "metadata">): Labels {
  const { labels = {} } = node.metadata;
  const claims = [...readOwnership(node).values()];
  if (claims.length === 0) return labels;
  const isOwned = (key: string) => claims.some((claim) => labelValue(claim.labels, key) !== undefined);
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !isOwned(key)));
}
