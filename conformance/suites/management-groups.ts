import {
  defineProvider,
  findGroup,
  instanceName,
  inventoryProblems,
  isInventoryError,
  managementGroups,
  manifestLabel,
  type ProviderFields,
  providersEqual,
  sameProvider,
  watchesOverlap,
} from "@kubeloom/inventory";
import { asSet, type Suite, unless } from "../suite.ts";

const groupsOf = (providers: ProviderFields[]) => managementGroups(providers.map(defineProvider));

export const suite: Suite = {
  singleInstance({ providers }: { providers: ProviderFields[] }, expected: { duplicates?: string[] }) {
    const labels = inventoryProblems(providers.map(defineProvider)).flatMap((problem) =>
      problem.reason === "DuplicateProvider" ? problem.label : [],
    );
    return { duplicates: asSet(labels, expected.duplicates) };
  },
  groups: ({ providers }: { providers: ProviderFields[] }) =>
    unless(
      isInventoryError,
      ({ reason, problem }) => ({ ...problem, error: reason }),
      () => ({
        groups: groupsOf(providers).map((group) => ({
          core: instanceName(group.core),
          providers: group.providers.map(instanceName),
        })),
      }),
    ),
  find(input: { providers: ProviderFields[]; instanceName: string }) {
    const group = findGroup(groupsOf(input.providers), input.instanceName);
    return { core: group ? instanceName(group.core) : null };
  },
  manifestLabel: (provider: ProviderFields) => ({ value: manifestLabel(provider) }),
  instanceName: ({ provider }: { provider: ProviderFields }) => ({
    value: instanceName(defineProvider(provider)),
  }),
  compare(input: { a: ProviderFields; b: ProviderFields }) {
    const [a, b] = [defineProvider(input.a), defineProvider(input.b)];
    return { sameAs: sameProvider(a, b), equals: providersEqual(a, b), overlaps: watchesOverlap(a, b) };
  },
};
