// A Spades bot. Its strategy is chooseBid and chooseCard. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. console.error writes to the log.

import { createInterface } from "node:readline";

const RANKS = "23456789TJQKALB"; // L and B are the little and big jokers.

// Bid one trick per ace, king and spade after the third. Never bid 0, which means nil.
function chooseBid({ hand }) {
  const highCards = hand.filter((card) => "AK".includes(card[0])).length;
  const spades = hand.filter((card) => card[1] === "S").length;
  const tricks = highCards + Math.max(spades - 3, 0);
  return Math.min(Math.max(tricks, 1), 13);
}

// Lead the highest card. Otherwise play the lowest card that wins, or else the lowest.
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

// Compare cards in a trick by this: spades are highest, then the suit that was led.
function strength(card, led) {
  if (card[1] === "S") return 200 + rank(card);
  if (card[1] === led) return 100 + rank(card);
  return rank(card);
}

function decide(request) {
  if (request.type === "bid") return chooseBid(request);
  if (request.type === "play") return chooseCard(request);
  // Answer "hello", and the requests of other variants, with the first legal action.
  return request.legal[0];
}

createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  // A message without "legal" needs no reply.
  if (request.legal) console.log(JSON.stringify({ id: request.id, action: decide(request) }));
});
