import { metadataOnly } from "@kubeloom/api";
import { ConfigMap, Lease, Pod, Secret } from "@kubeloom/api/core";
import { startFaultProxy } from "@kubeloom/testing";
import { expect, inject, test } from "vitest";
import { connect } from "./index.ts";
import { PageSizes } from "./page-size.ts";
import { newNamespace } from "./testing.ts";

test("pages grow only for whole objects that are small and alike", () => {
  const sizes = new PageSizes();
  expect([undefined, 1000, 8192, 1e6].map((bytes) => sizes.next(Pod, bytes))).toEqual([500, 5000, 2048, 500]);
  expect([Secret, ConfigMap, metadataOnly(Pod)].map((kind) => sizes.next(kind, 100))).toEqual([
    500, 500, 500,
  ]);
});

test("after a larger page has failed, the list starts again and its kind keeps to small ones", async () => {
  await using proxy = await startFaultProxy(inject("plane"));
  using admin = await connect(inject("plane"));
  using client = await connect(proxy);
  const namespace = await newNamespace(admin);
  await Promise.all(
    Array.from({ length: 501 }, (_, i) => admin.create(Lease, { metadata: { namespace, name: `l${i}` } })),
  );
  async function limitsOfList() {
    const before = proxy.requests.length;
    expect(await client.list(Lease, { namespace })).toHaveLength(501);
    return proxy.requests.slice(before).map(({ query }) => Number(query.get("limit")));
  }

  expect(await limitsOfList()).toEqual([500, 5000]);
  proxy.respond({ status: 413, when: ({ query }) => query.get("limit") !== "500" });
  expect(await limitsOfList()).toEqual([500, 5000, 500, 500]);
  expect(await limitsOfList()).toEqual([500, 500]);
});
