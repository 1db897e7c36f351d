import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { promisify } from "node:util";
import { controllerReference } from "@kubeloom/api";
import { Event } from "@kubeloom/api/core";
import { connect } from "@kubeloom/client";
import { installCrds } from "@kubeloom/testing";
import { expect, inject, onTestFinished, test } from "vitest";
import { createOperator, TerminalError } from "./index.ts";
import { newKind } from "./test-fixtures.ts";

const client = await connect(inject("plane"));
const namespace = "default";
const quiet = { debug() {}, info() {}, warn() {}, error() {}, child: () => quiet };

const install = (...resources) => installCrds(inject("plane"), { resources });
const [Parent, Child] = [newKind(), newKind()];
await install(Parent, Child);

function start(options) {
  const operator = createOperator({ name: "test", client, logger: quiet, ...options });
  const abort = new AbortController();
  const running = operator.run({ signal: abort.signal });
  const stop = () => (abort.abort(), running);
  onTestFinished(stop);
  return { operator, stop };
}

const create = (kind, spec, metadata) =>
  client.create(kind, { metadata: { namespace, name: randomUUID(), ...metadata }, spec });
const only = (object, reconcile) => (each, context) =>
  each.metadata.uid === object.metadata.uid ? reconcile(each, context) : undefined;

test("a cache is shared, indexed, frozen and current, and cannot be read before it syncs", async () => {
  const { operator } = start();
  const cache = operator.cache(Parent, { indexes: { pool: (parent) => parent.spec?.pool } });
  expect(operator.cache(Parent)).toBe(cache);
  expect(() => cache.list()).toThrow(/has not synced/);

  const { metadata } = await create(Parent, { pool: "edge" });
  await operator.settled();
  const [cached] = cache.by("pool", "edge");
  expect(cached.metadata.name).toBe(metadata.name);
  expect(cached.metadata.managedFields).toBeUndefined();
  expect(Object.isFrozen(cached.spec)).toBe(true);
  await client.delete(Parent, metadata);
  await expect.poll(() => cache.by("pool", "edge")).toEqual([]);
});

test("owned and watched objects lead to their parents, old and new", async () => {
  const [a, b, owner] = await Promise.all([create(Parent), create(Parent), create(Parent)]);
  const child = await create(
    Child,
    { parent: a.metadata.name },
    { ownerReferences: [controllerReference(owner)] },
  );
  const { operator } = start();
  const seen = new Set();
  operator
    .controller(Parent)
    .owns(Child)
    .watches(Child, ({ spec }) => [{ namespace, name: spec.parent }])
    .reconcile(({ metadata }) => void seen.add(metadata.name));
  await operator.settled();
  seen.clear();

  await client.update(Child, { ...child, spec: { parent: b.metadata.name } });
  await operator.settled();
  expect(seen).toEqual(new Set([a, b, owner].map(({ metadata }) => metadata.name)));
});

test("a failure is retried, a delay brings it back, and a terminal error ends it", async () => {
  const parent = await create(Parent);
  const steps = [
    () => Promise.reject(new Error("once")),
    () => ({ requeueAfterMs: 5 }),
    () => Promise.reject(new TerminalError("no")),
  ];
  let runs = 0;
  const { operator } = start();
  operator.controller(Parent).reconcile(only(parent, () => steps[runs++]?.()));
  await operator.settled();
  expect(runs).toBe(3);
});

test("a finalizer stays until clean-up succeeds", async () => {
  const Kind = newKind();
  await install(Kind);
  const { metadata } = await create(Kind, {}, { finalizers: ["example.com/other"] });
  const finalizers = async () => (await client.get(Kind, metadata)).metadata.finalizers;
  const cleanUp = { attempts: 0, works: false };
  const { operator } = start();
  operator
    .controller(Kind)
    .finalize("example.com/ours", () => {
      cleanUp.attempts++;
      if (!cleanUp.works) throw new Error("not yet");
    })
    .reconcile(() => {});
  await operator.settled();
  await client.delete(Kind, metadata);
  await expect.poll(() => cleanUp.attempts).toBeGreaterThan(1);
  expect(await finalizers()).toEqual(["example.com/other", "example.com/ours"]);
  cleanUp.works = true;
  await expect.poll(finalizers).toEqual(["example.com/other"]);
});

test("a repeated Event is counted", async () => {
  const parent = await create(Parent);
  const { operator } = start();
  operator.controller(Parent).reconcile(
    only(parent, async (_, { events }) => {
      for (let i = 0; i < 3; i++) await events.warning("Stuck", "still stuck");
    }),
  );
  await operator.settled();
  const events = await client.list(Event, { fields: { "involvedObject.uid": parent.metadata.uid } });
  expect(events).toMatchObject([{ type: "Warning", reason: "Stuck", count: 3 }]);
});

test("a controller starts when its kind appears", async () => {
  const Late = newKind();
  const { operator } = start();
  const seen = [];
  operator.controller(Late).reconcile(({ spec }) => void seen.push(spec));
  await expect.poll(() => operator.cache(Late).status.state).toBe("not-served");
  await install(Late);
  await create(Late, { n: 1 });
  await expect.poll(() => seen).toEqual([{ n: 1 }]);
});

test("a stop lets a run finish, and aborts one that takes too long", async () => {
  const [quick, slow] = await Promise.all([create(Parent), create(Parent)]);
  const { operator, stop } = start({ stopTimeoutMs: 200 });
  const gate = new EventTarget();
  const log = [];
  const waitFor =
    (name, wait) =>
    async (_, { signal }) => {
      log.push("started");
      await wait(signal);
      log.push(`${name} ${signal.aborted ? "aborted" : "finished"}`);
    };
  operator.controller(Parent).reconcile(
    only(
      quick,
      waitFor("quick", () => once(gate, "open")),
    ),
  );
  operator.controller(Parent).reconcile(
    only(
      slow,
      waitFor("slow", (signal) => once(signal, "abort")),
    ),
  );
  await expect.poll(() => log).toHaveLength(2);
  const stopped = stop();
  gate.dispatchEvent(new CustomEvent("open"));
  await stopped;
  expect(log.slice(2)).toEqual(["quick finished", "slow aborted"]);
});

test("a stop with no time limit waits for a run that still has requests to make", async () => {
  const parent = await create(Parent);
  const { operator, stop } = start({ stopTimeoutMs: Infinity });
  let started = false;
  let finished = false;
  operator.controller(Parent).reconcile(
    only(parent, async ({ metadata }, run) => {
      started = true;
      void stop();
      for (let i = 0; i < 10; i++) await run.client.get(Parent, metadata);
      finished = true;
    }),
  );
  await expect.poll(() => started).toBe(true);
  await stop();
  expect(finished).toBe(true);
});

test("an operator that has no cache yet keeps its process running until it is stopped", async () => {
  const program = `
    import { createOperator } from "@kubeloom/runtime";
    await createOperator({ name: "test" }).run({ signal: AbortSignal.timeout(200) });
    console.log("stopped");`;
  const args = ["--import", "tsx", "--input-type=module", "--eval", program];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: new URL("../../..", import.meta.url),
  });
  expect(stdout).toBe("stopped\n");
});
