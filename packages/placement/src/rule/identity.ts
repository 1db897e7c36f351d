import { labelValue, type ObjectMeta } from "@kubeloom/api";

export const userAnnotation = "open-cluster-management.io/user-identity";
const groupAnnotation = "open-cluster-management.io/user-group";

export interface Identity {
  readonly user: string;
  readonly groups: readonly string[];
}

/** Empty unless the text is padded base64, as Go demands. Node alone would skip what it cannot read. */
function decode(text = ""): string {
  const joined = text.replace(/[\r\n]/g, "");
  const valid = joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
  return valid ? Buffer.from(joined, "base64").toString() : "";
}

export function decodeIdentity(annotations: ObjectMeta["annotations"]): Identity {
  const groups = decode(labelValue(annotations, groupAnnotation));
  return { user: decode(labelValue(annotations, userAnnotation)), groups: groups ? groups.split(",") : [] };
}

/** The user whose access limits a rule, if it names one. Nothing here verifies that: admission has to. */
export function identityOf({
  metadata: { annotations },
}: {
  readonly metadata: ObjectMeta;
}): Identity | undefined {
  return labelValue(annotations, userAnnotation) === undefined ? undefined : decodeIdentity(annotations);
}
