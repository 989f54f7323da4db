// Reads a seat's view of a round. The rules themselves are applied by the site's engine.

/** Returns the `seat` and `card` of each play of a trick, in the order played. */
export function getTrickPlays({ leader, cards }, seatCount) {
  return cards.map((card, i) => ({ seat: (leader + i) % seatCount, card }));
}

export function getCurrentPlays(view) {
  return getTrickPlays({ leader: view.leader, cards: view.trick }, view.bids.length);
}

/** Returns a seat's bid as text, or null if it has none. */
export function formatBid(view, seat) {
  if (view.nils.includes(seat)) return view.blind.includes(seat) ? "blind nil" : "nil";
  return view.bids[seat]?.toString() ?? null;
}

/** Returns what a seat has said in team bidding, such as ["3 sure", "1 maybe"]. */
export function getTalk(view, seat) {
  const [sure, maybe] = view.talk?.[seat] ?? [null, null];
  return [sure !== null && `${sure} sure`, maybe !== null && `${maybe} maybe`].filter(Boolean);
}

export const countTricks = (view, seats) => seats.reduce((sum, seat) => sum + view.tricks[seat], 0);
