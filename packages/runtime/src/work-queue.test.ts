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
