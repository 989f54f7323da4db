// Loads the document that viewer/payload.py writes. Its keys are explained there and in frames.py.
// It has every fact about the game, so the JavaScript does not need to know the rules.

import { addSteps } from "./review.js";

const splitCards = (cards) => (cards ? cards.split(" ") : []);

/** A stored frame has only the keys that changed. Returns frames that have every key. */
function expandFrames(changes) {
  let frame = {};
  return changes.map((change) => {
    frame = { ...frame, ...change };
    return {
      ...frame,
      hands: frame.hands.map(splitCards),
      discards: frame.discards.map(splitCards),
      stock: splitCards(frame.stock),
    };
  });
}

export function expandPayload(payload) {
  for (const round of payload.games.flatMap((game) => game.rounds)) {
    round.frames = expandFrames(round.frames);
  }
  for (const game of payload.games) game.review &&= addSteps(game.review, game);
  return payload;
}

export async function fetchPayload(url) {
  const fallback = "The replay could not be loaded. Check your connection and try again.";
  const response = await fetch(url).catch(() => null);
  const body = await response?.json().catch(() => null);
  if (!response?.ok || !body) throw new Error(body?.detail ?? fallback);
  return expandPayload(body);
}

/** Returns the game of another table, and first fetches it if the payload does not have it. */
export async function loadGame(payload, table) {
  const findGame = () => payload.games.find((game) => game.table === table);
  if (!findGame()) payload.games.push(...(await fetchPayload(payload.elsewhere[table])).games);
  return findGame();
}

export const getSide = (payload, seat) => payload.sides.findIndex((seats) => seats.includes(seat));
