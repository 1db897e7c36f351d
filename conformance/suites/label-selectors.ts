import {
  formatSelector,
  isValidationError,
  labelKeyProblem,
  labelMatcher,
  type Labels,
  labelValueProblem,
  parseSelector,
  type Requirement,
} from "@kubeloom/api";
import { escapeFieldValue } from "../../packages/api/src/field-selector.ts";
import { type Suite, unless } from "../suite.ts";

const invalid = () => ({ valid: false });

export const suite: Suite = {
  parse: ({ selector }: { selector: string }) =>
    unless(isValidationError, invalid, () => ({
      valid: true,
      string: formatSelector(selector),
      requirements: parseSelector(selector),
    })),
  match: ({ selector, labels }: { selector: string; labels?: Labels }) => ({
    matches: labelMatcher(selector)(labels),
  }),
  matchRequirements: ({ requirements, labels }: { requirements: Requirement[]; labels?: Labels }) => ({
    matches: labelMatcher(requirements)(labels),
  }),
  requirement: (requirement: Requirement) =>
    unless(isValidationError, invalid, () => ({ valid: true, string: formatSelector([requirement]) })),
  fieldEscape: ({ value }: { value: string }) => ({ escaped: escapeFieldValue(value) }),
  labelKey: ({ value }: { value: string }) => ({ valid: labelKeyProblem(value) === undefined }),
  labelValue: ({ value }: { value: string }) => ({ valid: labelValueProblem(value) === undefined }),
};
