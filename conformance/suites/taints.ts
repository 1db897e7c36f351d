import { isValidationError } from "@kubeloom/api";
import {
  isNodeError,
  parseTaintWords,
  type Taint,
  type TaintChange,
  type TaintMatch,
} from "@kubeloom/node-manager";
import {
  existingTaints,
  mergeTaints,
  planTaints,
  taintChangeProblems,
} from "../../packages/node-manager/src/taints.ts";
import { type Suite, unless } from "../suite.ts";

interface Command {
  taints: Taint[];
  specs: string[];
  overwrite: boolean;
}

/** The steps of `kubeloom nodes taint` for one node. */
function command({ taints, specs, overwrite }: Command) {
  const change = parseTaintWords(specs);
  if (taintChangeProblems(change).length > 0) return { error: "AddAndRemove" };
  return unless(
    isNodeError,
    ({ reason }) => ({ error: reason === "TaintNotFound" ? "NotFound" : reason }),
    () => ({ taints: planTaints(taints, change, { overwrite, strict: true }) }),
  );
}

export const suite: Suite = {
  parse: ({ specs }: { specs: string[] }) =>
    unless(
      isValidationError,
      () => ({ error: true }),
      () => ({ ...parseTaintWords(specs), error: false }),
    ),
  remove(input: { taints: Taint[]; taint: TaintMatch }) {
    const { taints, missed } = mergeTaints(input.taints, { remove: [input.taint] });
    return { taints, removed: missed.length === 0 };
  },
  existing: ({ taints, add }: { taints: Taint[]; add: Taint[] }) => ({
    keys: existingTaints(taints, add).map(({ key }) => key),
  }),
  merge(input: TaintChange & { taints: Taint[] }) {
    const { taints, missed } = mergeTaints(input.taints, input);
    return { taints, error: missed.length > 0 };
  },
  command: (input: Command) =>
    unless(
      isValidationError,
      ({ message }) => ({ error: message.endsWith("is given twice") ? "Duplicate" : "InvalidSpec" }),
      () => command(input),
    ),
};
