import { isValidationError } from "@kubeloom/api";
import { parseProviderID, providerIDKey, type ProviderIDOptions } from "@kubeloom/indexers";
import { type Suite, unless } from "../suite.ts";

export const suite: Suite = {
  parse: ({ id }: { id: string }) =>
    unless(
      isValidationError,
      ({ problems }) => ({ error: problems[0]?.message === "is empty" ? "empty" : "invalid" }),
      () => ({ ...parseProviderID(id) }),
    ),
  key: ({ id, mode }: { id: string } & ProviderIDOptions) => ({ key: providerIDKey(id, { mode }) ?? null }),
  equals({ a, b, mode }: { a: string; b: string } & ProviderIDOptions) {
    const key = providerIDKey(a, { mode });
    return { equal: key !== undefined && key === providerIDKey(b, { mode }) };
  },
};
