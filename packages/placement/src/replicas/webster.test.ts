import fc from "fast-check";
import { expect, test } from "vitest";
import { sum, webster } from "./webster.ts";

function oneAtATime(parties, amount) {
  const seats = parties.map((party) => party.seats);
  const bid = (i, against) => BigInt(parties[i].weight) * BigInt(2 * seats[against] + 1);
  const beats = (i, j) => bid(i, j) > bid(j, i) || (bid(i, j) === bid(j, i) && seats[i] < seats[j]);
  for (let left = amount; left > 0; left--) {
    const open = [...parties.keys()].filter((i) => seats[i] < parties[i].limit);
    if (open.length > 0) seats[open.reduce((best, i) => (beats(i, best) ? i : best))]++;
  }
  return seats;
}

const weight = fc.oneof(
  fc.nat(9),
  fc.maxSafeNat(),
  fc.nat(9).map((less) => Number.MAX_SAFE_INTEGER - less),
);

test("the result is that of handing out seats one at a time", () => {
  const party = fc
    .tuple(weight, fc.nat(5), fc.option(fc.nat(20), { nil: Infinity, freq: 2 }))
    .map(([weight, seats, room]) => ({ weight, seats, limit: seats + room }));
  fc.assert(
    fc.property(fc.array(party, { maxLength: 7 }), fc.nat(60), (parties, amount) => {
      expect(webster(parties, amount)).toEqual(oneAtATime(parties, amount));
    }),
    { numRuns: 1000 },
  );
});

test("it stays exact with billions of seats and the largest weights", () => {
  const weights = fc.array(weight, { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(weights, fc.nat(2 ** 31 - 20), (weights, amount) => {
      const parties = weights.map((weight) => ({ weight, seats: 0, limit: Infinity }));
      const seats = webster(parties, amount);
      const resumed = parties.map((party, i) => ({ ...party, seats: seats[i] }));
      expect(sum(seats)).toBe(amount);
      expect(webster(parties, amount + 20)).toEqual(oneAtATime(resumed, 20));
    }),
    { numRuns: 500 },
  );
});

test("bids that floating point cannot tell apart are ranked exactly", () => {
  const parties = [
    { weight: 7005599420354104, seats: 3, limit: Infinity },
    { weight: 9007199254740991, seats: 4, limit: Infinity },
  ];
  expect(parties[0].weight * 9).toBe(parties[1].weight * 7);
  expect(webster(parties, 1)).toEqual([3, 5]);
});
