import { expectTypeOf } from "vitest";
import { z } from "zod";
import { type CustomResourceDefinition, type NetworkPolicy, Node, Pod } from "./core.ts";
import { type Client, defineResource, metadataOnly } from "./index.ts";

const Fleet = defineResource({
  apiVersion: "example.com/v1",
  kind: "Fleet",
  plural: "fleets",
  scope: "Namespaced",
  schema: z.object({ spec: z.object({ pool: z.string(), size: z.int().default(1) }) }),
});

export async function scopesAndFields(client: Client): Promise<void> {
  // @ts-expect-error a Pod needs a namespace
  await client.get(Pod, { name: "web" });
  // @ts-expect-error a Node has none
  await client.get(Node, { name: "a", namespace: "default" });
  // @ts-expect-error nor has a list of them
  await client.list(Node, { namespace: "default" });

  const fleet = await client.create(Fleet, { metadata: { name: "a", namespace: "b" }, spec: { pool: "c" } });
  expectTypeOf(fleet.spec.size).toEqualTypeOf<number>();
  // @ts-expect-error objects are read-only
  fleet.spec.size = 2;
  // @ts-expect-error a patch is typed too
  await client.patch(Fleet, fleet.metadata, { type: "merge", body: { spec: { size: "2" } } });

  // @ts-expect-error updating with metadata alone would erase the rest
  for (const partial of await client.list(metadataOnly(Node))) await client.update(Node, partial);
}

export function wireTypes(pod: Pod, policy: NetworkPolicy, crd: CustomResourceDefinition): void {
  expectTypeOf(pod.status?.startTime).toEqualTypeOf<string | undefined>();
  expectTypeOf(policy.spec?.ingress?.[0]?.from?.[0]?.ipBlock?.cidr).toEqualTypeOf<string | undefined>();
  expectTypeOf(crd.spec.versions[0]?.schema?.openAPIV3Schema?.$ref).toEqualTypeOf<string | undefined>();
}
