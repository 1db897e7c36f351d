export interface Party {
  /** A whole number. Parties of weight 0 get seats only once all others are full, and then evenly. */
  readonly weight: number;
  /** The seats it starts with, below 2^32. */
  readonly seats: number;
  /** The most seats it may end with. */
  readonly limit: number;
}

/** A party's bid for one more seat, made when it has `seats`. */
interface Bid {
  readonly party: number;
  readonly weight: number;
  readonly seats: number;
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

/**
 * Each party's seats after `amount` more are handed out one by one to the largest `weight / (2 * seats + 1)`.
 * Ties go to the party with fewer seats, then to the earlier one. Seats that nobody has room for are left over.
 */
export function webster(parties: readonly Party[], amount: number): number[] {
  const bounded = parties.map(({ weight, seats, limit }) => ({
    weight,
    seats,
    limit: Math.min(limit, seats + amount),
  }));
  const total = sum(parties.map(({ seats }) => seats)) + amount;
  const full = bounded.map(({ weight, seats, limit }) => (weight > 0 ? limit : seats));
  if (sum(full) > total) return apportion(bounded, total);
  if (bounded.every(({ weight }) => weight > 0)) return full;

  const rest = bounded.map(({ weight, seats, limit }) => ({
    weight: 1,
    seats: weight > 0 ? limit : seats,
    limit,
  }));
  return webster(rest, total - sum(full));
}

/**
 * Handing out seats one by one ends where rounding `weight * scale` does, for some scale. Bisection finds
 * that scale to within about a seat per party, and only the bids in that gap are ranked, exactly.
 */
function apportion(parties: readonly Party[], total: number): number[] {
  let low = { scale: 0, total: totalAt(parties, 0) };
  let high = { scale: 2 ** 33, total: totalAt(parties, 2 ** 33) };
  while (high.total - low.total > parties.length) {
    const scale = (low.scale + high.scale) / 2;
    const middle = { scale, total: totalAt(parties, scale) };
    if (middle.total > total) high = middle;
    else low = middle;
  }

  const bids: Bid[] = [];
  const result = parties.map((each, party) => {
    // Floating point can put a party one seat off, so the gap is widened by one at both ends.
    const certain = Math.max(each.seats, seatsAt(each, low.scale) - 1);
    const possible = each.weight > 0 ? Math.min(each.limit, seatsAt(each, high.scale) + 1) : certain;
    for (let seats = certain; seats < possible; seats++) bids.push({ party, weight: each.weight, seats });
    return certain;
  });
  for (const { party, seats } of bids.sort(compareBids).slice(0, total - sum(result)))
    result[party] = seats + 1;
  return result;
}

function seatsAt({ weight, seats, limit }: Party, scale: number): number {
  return Math.min(limit, Math.max(seats, Math.round(weight * scale)));
}

function totalAt(parties: readonly Party[], scale: number): number {
  return parties.reduce((total, party) => total + seatsAt(party, scale), 0);
}

function compareBids(a: Bid, b: Bid): number {
  const [aDivisor, bDivisor] = [2 * a.seats + 1, 2 * b.seats + 1];
  let difference = b.weight * aDivisor - a.weight * bDivisor;
  // Rounding never reverses two products, but past 2^53 it can make them look equal.
  if (difference === 0 && !Number.isSafeInteger(a.weight * bDivisor))
    difference = Number(BigInt(b.weight) * BigInt(aDivisor) - BigInt(a.weight) * BigInt(bDivisor));
  return difference || a.seats - b.seats || a.party - b.party;
}
