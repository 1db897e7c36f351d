/** `single`: one core and one instance of each provider, as since clusterctl v0.4. `groups`: management groups. */
export type InventoryModel = "single" | "groups";

export interface RuleOptions {
  /** Default: `single`. */
  readonly model?: InventoryModel;
  /** The contract that your clusterctl installs. Default: `v1beta2`. */
  readonly supportedContract?: string;
  /** The other contracts that each one accepts. Default: `{ v1beta2: ["v1beta1"] }`, or none with `groups`. */
  readonly acceptedContracts?: Readonly<Record<string, readonly string[]>>;
}

export interface Rules {
  readonly model: InventoryModel;
  readonly supportedContract: string;
  /** Whether a provider on `contract` may run beside a core provider on `coreContract`. */
  readonly accepts: (coreContract: string, contract: string) => boolean;
}

export function rulesOf({
  model = "single",
  supportedContract = "v1beta2",
  acceptedContracts = model === "single" ? { v1beta2: ["v1beta1"] } : {},
}: RuleOptions): Rules {
  const others = new Map(Object.entries(acceptedContracts));
  return {
    model,
    supportedContract,
    accepts: (coreContract, contract) =>
      contract === coreContract || (others.get(coreContract)?.includes(contract) ?? false),
  };
}
