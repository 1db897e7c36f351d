import { randomBytes, randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { PassThrough } from "node:stream";
import { ConfigMap, Namespace } from "@kubeloom/api/core";
import { expect, inject, test } from "vitest";
import { connect } from "../index.ts";
import { Body } from "./body.ts";
import { gunzipped } from "./gunzip.ts";

const writer = await connect(inject("plane"));
const newNamespace = async () =>
  (await writer.create(Namespace, { metadata: { name: randomUUID() } })).metadata.name;

test("a list that the server compresses arrives whole, and within the size limit", async () => {
  const namespace = await newNamespace();
  const created = [];
  for (const name of "abcd") {
    const data = { text: `é${randomBytes(200_000).toString("hex")}` };
    created.push(await writer.create(ConfigMap, { metadata: { namespace, name }, data }));
  }
  expect(await writer.list(ConfigMap, { namespace })).toEqual(created);
  using strict = await connect({ ...inject("plane"), maxObjectBytes: 100_000 });
  await expect(strict.list(ConfigMap, { namespace })).rejects.toMatchObject({ reason: "ReplyTooLarge" });
});

test.for(["end", "fail"])("a compressed reply that is cut short and then %ss is an error", async (ending) => {
  const source = new PassThrough();
  const compressed = new Body(source);
  source.end(gzipSync("text").subarray(0, -4)).on("end", () => compressed[ending](new Error("broken")));
  const body = gunzipped(compressed);
  const readAll = async () => {
    while ((await body.read()).length > 0);
  };
  await expect(readAll()).rejects.toThrow(/broken|unexpected end/);
});

test("a steady stream of events loses none, and other calls on its connection are answered", async () => {
  const metadata = { namespace: await newNamespace(), name: "a" };
  const { resourceVersion } = (await writer.create(ConfigMap, { metadata })).metadata;
  const values = Array.from({ length: 150 }, (_, i) => String(i));
  async function write() {
    for (const n of values) await writer.patch(ConfigMap, metadata, { type: "merge", body: { data: { n } } });
  }

  using reader = await connect(inject("plane"));
  const writing = write();
  const [seen, replies] = [[], []];
  for await (const { object } of reader.watch(ConfigMap, {
    namespace: metadata.namespace,
    resourceVersion,
  })) {
    if (object && seen.push(object.data.n) % 50 === 0) replies.push(await reader.get(ConfigMap, metadata));
    if (seen.length === values.length) break;
  }
  await writing;
  expect(seen).toEqual(values);
  expect(replies.map(({ kind }) => kind)).toEqual(["ConfigMap", "ConfigMap", "ConfigMap"]);
});
