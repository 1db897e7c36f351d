import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pacer } from "./pacer.ts";

beforeEach(
  () => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "performance"] }),
);
afterEach(() => void vi.useRealTimers());

function paced() {
  const socket = { reading: true };
  socket._handle = { readStop: () => (socket.reading = false), readStart: () => (socket.reading = true) };
  const pacer = new Pacer(socket);
  function receive(bytes = 1000) {
    pacer.onWatchData(Buffer.alloc(bytes));
    vi.advanceTimersByTime(0);
  }
  /** How long the socket rests after each of these reads. */
  const rests = (count, { gapMs = 1, bytes } = {}) =>
    Array.from({ length: count }, () => {
      vi.advanceTimersByTime(gapMs);
      receive(bytes);
      let ms = 0;
      for (; !socket.reading; ms++) vi.advanceTimersByTime(1);
      return ms;
    });
  return { socket, pacer, receive, rests };
}

test("the rests of a steady stream grow to 50 ms, and a sparse one has none", () => {
  expect(paced().rests(25).filter(Boolean).slice(0, 12)).toEqual([
    5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 50, 50,
  ]);
  expect(Math.max(...paced().rests(25, { gapMs: 25 }))).toBe(0);
});

test("a request ends a rest, and there is none until well after its reply", () => {
  const { socket, pacer, receive, rests } = paced();
  rests(25);
  receive();
  expect(socket.reading).toBe(false);
  pacer.hold();
  expect(socket.reading).toBe(true);
  expect(Math.max(...rests(25))).toBe(0);
  pacer.release();
  expect(Math.max(...rests(8))).toBe(0);
});

test("a burst is read without rests", () => {
  const { rests } = paced();
  rests(25);
  expect(Math.max(...rests(1, { bytes: 200_000 }), ...rests(8))).toBe(0);
});
