import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { WorkQueue } from "./work-queue.ts";

let queue;
beforeEach(() => {
  vi.useFakeTimers();
  queue = new WorkQueue({ baseMs: 100, maxMs: 400 }, () => {});
});
afterEach(() => void vi.useRealTimers());

test("a key waits once, and one added while active comes back after done", () => {
  for (const key of "aba") queue.add(key);
  expect(queue.take()?.key).toBe("a");
  queue.add("a");
  expect([queue.take()?.key, queue.take()?.key]).toEqual(["b", undefined]);
  queue.done("a");
  expect([queue.take()?.key, queue.take()?.key]).toEqual(["a", undefined]);
});

test("the earliest delay counts", () => {
  for (const delayMs of [50, 20, 90]) queue.addAfter("a", delayMs);
  vi.advanceTimersByTime(20);
  expect(queue.take()?.key).toBe("a");
  expect(vi.getTimerCount()).toBe(0);
});

test("retries back off up to the cap, until the key is forgotten", () => {
  for (const delayMs of [100, 200, 400, 400, 100]) {
    if (delayMs === 100) queue.forget("a");
    queue.retry("a");
    vi.advanceTimersByTime(delayMs * 0.75);
    expect(queue.take()?.key).toBeUndefined();
    vi.advanceTimersByTime(delayMs * 0.25);
    expect(queue.take()?.key).toBe("a");
    queue.done("a");
  }
});

/** The queue's contract in plain lists, with no regard for speed. */
function createModel() {
  let [now, ready, active, again, delayed] = [0, [], [], [], []];
  const without = (list, key) => list.filter((other) => other !== key);
  const model = {
    add(key) {
      if (!ready.includes(key) && !again.includes(key)) (active.includes(key) ? again : ready).push(key);
    },
    addAfter(key, delayMs) {
      if (delayMs === 0) return model.add(key);
      if (delayed.some((other) => other.key === key && other.at <= now + delayMs)) return;
      delayed = [...delayed.filter((other) => other.key !== key), { key, at: now + delayMs }];
    },
    take() {
      const key = ready.shift();
      if (key) active.push(key);
      delayed = delayed.filter((other) => other.key !== key);
      return key;
    },
    done(key) {
      if (again.includes(key)) ready.push(key);
      [active, again] = [without(active, key), without(again, key)];
    },
    pass(ms) {
      now += ms;
      for (const { key } of delayed.filter(({ at }) => at <= now).sort((a, b) => a.at - b.at)) model.add(key);
      delayed = delayed.filter(({ at }) => at > now);
    },
    state: () => ({ active, depth: ready.length + again.length, timers: delayed.length }),
  };
  return model;
}

test("any sequence of calls gives what a plain model gives", () => {
  const step = fc.record({
    call: fc.constantFrom("add", "addAfter", "take", "done", "pass"),
    key: fc.constantFrom(..."abcd"),
    ms: fc.nat(8),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: "max" }), (steps) => {
      const real = new WorkQueue({ baseMs: 1, maxMs: 1 }, () => {});
      const model = createModel();
      const [got, wanted] = [[], []];
      for (const { call, key, ms } of steps) {
        if (call === "pass") {
          vi.advanceTimersByTime(ms);
          model.pass(ms);
        } else if (call !== "done" || model.state().active.includes(key)) {
          got.push(real[call](key, ms)?.key);
          wanted.push(model[call](key, ms));
        }
        const { active, depth, timers } = model.state();
        got.push(real.active, real.stats.depth, vi.getTimerCount());
        wanted.push(active.length, depth, timers);
      }
      real.close();
      expect(got).toEqual(wanted);
    }),
    { numRuns: 300 },
  );
});
