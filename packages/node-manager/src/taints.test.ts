import { connect } from "@kubeloom/client";
import { expect, inject, test } from "vitest";
import { createNodeManager, parseTaintWords } from "./index.ts";
import { createNodes, interfering, outcomes } from "./testing.ts";

const client = await connect(inject("plane"));
const manager = createNodeManager(client);

const taint = (key, value) => ({ key, value, effect: "NoSchedule" });
/** The server gives every new node this taint. */
const notReady = "node.kubernetes.io/not-ready";
const taintsOf = async (node) => (await manager.get(node)).spec.taints ?? [];
const keysOf = async (node) => (await taintsOf(node)).map(({ key }) => key).sort();

test("a change that another writer makes between our read and our write is neither lost nor undone", async () => {
  const [node] = await createNodes(client, 1);
  const theirs = { key: "theirs", effect: "NoExecute", timeAdded: "2026-01-01T00:00:00Z" };
  const raced = interfering(client, "patch", () =>
    manager.changeTaints([node], { add: [theirs], remove: [{ key: notReady }] }),
  );
  await createNodeManager(raced).addTaints([node], [taint("ours")]);
  expect(await taintsOf(node)).toEqual([taint("ours"), theirs]);
});

test("twenty writers that taint one node at once lose none", async () => {
  const [node] = await createNodes(client, 1);
  const keys = Array.from({ length: 20 }, (_, i) => `writer-${i}`);
  await Promise.all(keys.map((key) => createNodeManager(client).addTaints([node], [taint(key)])));
  expect(await keysOf(node)).toEqual([...keys, notReady].sort());
});

test("a repeated change succeeds without a write, unless the rules are kubectl's", async () => {
  const [node] = await createNodes(client, 1);
  const change = { add: [taint("a", "1")], remove: [{ key: notReady }] };
  expect(outcomes(await manager.changeTaints([node], change))).toEqual(["changed"]);
  const readOnly = createNodeManager({ get: client.get });
  expect(outcomes(await readOnly.changeTaints([node], change, { overwrite: false }))).toEqual(["unchanged"]);
  await expect(readOnly.changeTaints([node], change, { strict: true })).rejects.toThrow("has no taint");
  await expect(readOnly.addTaints([node], [taint("a", "2")], { overwrite: false })).rejects.toThrow(
    "already",
  );
  await manager.addTaints([node], [taint("a", "2")]);
  expect(await taintsOf(node)).toEqual([taint("a", "2")]);
});

test("a copy that holds only metadata does not erase the taints", async () => {
  const [{ metadata }] = await createNodes(client, 1);
  await manager.addTaints(await manager.findMetadata({ names: [metadata.name] }), [taint("a")]);
  expect(await keysOf(metadata.name)).toEqual(["a", notReady]);
});

test.for([
  [{ add: [{ key: "a" }] }, "add[0]: the effect must be"],
  [{ add: [taint("a", "1"), taint("a", "2")] }, "a:NoSchedule is given twice"],
  [{ add: [taint("a")], remove: [{ key: "a" }] }, "cannot both add and remove"],
  [{ remove: ["a"] }, "remove[0]: must be an object"],
])("the change %j is refused before any request", async ([change, message]) => {
  await expect(createNodeManager({}).changeTaints(["n"], change)).rejects.toThrow(message);
});

test.for(["", "a", "a=b", "a=b-", "a=b:c:NoSchedule", "a=b=c:NoSchedule", "a:", "a:-", "a:noschedule", "-"])(
  "%j is no taint word",
  (word) => expect(() => parseTaintWords([word])).toThrow("is invalid"),
);
