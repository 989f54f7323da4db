// A Spades bot. Its strategy is chooseBid and chooseCard. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. console.error writes to the log.

import { createInterface } from "node:readline";

const RANKS = "23456789TJQKALB"; // L and B are the little and the big joker.

// A trick for each ace and king, and for each spade beyond the third. A bid of 0 is nil.
function chooseBid({ hand }) {
  const highCards = hand.filter((card) => "AK".includes(card[0])).length;
  const spades = hand.filter((card) => card[1] === "S").length;
  return Math.min(Math.max(highCards + Math.max(spades - 3, 0), 1), 13);
}

// Lead high. After that, win the trick as cheaply as possible, or else play low.
function chooseCard({ legal, trick }) {
  legal.sort((a, b) => rank(a) - rank(b));
  if (trick.length === 0) return legal.at(-1);
  const led = trick[0][1];
  const best = Math.max(...trick.map((card) => strength(card, led)));
  return legal.find((card) => strength(card, led) > best) ?? legal[0];
}

function rank(card) {
  return RANKS.indexOf(card[0]);
}

function strength(card, led) {
  return rank(card) + (card[1] === "S" ? 200 : card[1] === led ? 100 : 0);
}

function decide(request) {
  if (request.type === "bid") return chooseBid(request);
  if (request.type === "play") return chooseCard(request);
  // The greeting, and the questions that only some variants ask.
  return request.legal[0];
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  if (request.legal) console.log(JSON.stringify({ id: request.id, action: decide(request) }));
});
