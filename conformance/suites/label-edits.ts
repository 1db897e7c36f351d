import { isValidationError, type Labels } from "@kubeloom/api";
import { type KeyChange, parseLabelWords } from "@kubeloom/node-manager";
import { keyEdits, overwrittenKeys } from "../../packages/node-manager/src/key-change.ts";
import { type Suite, unless } from "../suite.ts";

type Edit = KeyChange & { labels: Labels | null; overwrite?: boolean };

const conflicts = ({ labels, ...change }: Edit) =>
  overwrittenKeys("labels", labels ?? undefined, change).length > 0;

export const suite: Suite = {
  parse: ({ specs }: { specs: string[] }) =>
    unless(
      isValidationError,
      () => ({ error: true }),
      () => ({ ...parseLabelWords(specs), error: false }),
    ),
  conflict: (input: Edit) => ({ error: conflicts(input) }),
  edit(input: Edit) {
    if (!input.overwrite && conflicts(input)) return { error: true };
    // What the server makes of the merge patch.
    const merged = Object.entries({ ...input.labels, ...keyEdits(input) });
    return { labels: Object.fromEntries(merged.filter(([, value]) => value !== null)), error: false };
  },
};
