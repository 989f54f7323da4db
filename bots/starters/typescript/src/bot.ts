// A Spades bot. Its strategy is chooseBid and chooseCard. Try it with `spar check .`
//
// A card is its rank, then its suit: "QH" is the queen of hearts. console.error writes to the log.
// Spar compiles this file without checking its types. For that, run `npm install` and `npm test`.

import { createInterface } from "node:readline";

type Card = string;
type Action = Card | Card[] | number | boolean;

// The fields that this bot uses. The protocol's page lists the others.
interface Request {
  id: number;
  type: string;
  hand: Card[];
  trick: Card[];
  legal: Action[];
}

const RANKS = "23456789TJQKALB"; // L and B are the little and big jokers.

// Bid one trick per ace, king and spade after the third. Never bid 0, which means nil.
function chooseBid({ hand }: Request): number {
  const highCards = hand.filter((card) => "AK".includes(card[0])).length;
  const spades = hand.filter((card) => card[1] === "S").length;
  const tricks = highCards + Math.max(spades - 3, 0);
  return Math.min(Math.max(tricks, 1), 13);
}

// Lead the highest card. Otherwise play the lowest card that wins, or else the lowest.
function chooseCard({ legal, trick }: Request): Card {
  const cards = (legal as Card[]).sort((a, b) => rank(a) - rank(b));
  if (trick.length === 0) return cards[cards.length - 1];
  const led = trick[0][1];
  const best = Math.max(...trick.map((card) => strength(card, led)));
  return cards.find((card) => strength(card, led) > best) ?? cards[0];
}

function rank(card: Card): number {
  return RANKS.indexOf(card[0]);
}

// Compare cards in a trick by this: spades are highest, then the suit that was led.
function strength(card: Card, led: string): number {
  if (card[1] === "S") return 200 + rank(card);
  if (card[1] === led) return 100 + rank(card);
  return rank(card);
}

function decide(request: Request): Action {
  if (request.type === "bid") return chooseBid(request);
  if (request.type === "play") return chooseCard(request);
  // Answer "hello", and the requests of other variants, with the first legal action.
  return request.legal[0];
}

createInterface({ input: process.stdin }).on("line", (line: string) => {
  const request: Request = JSON.parse(line);
  // A message without "legal" needs no reply.
  if (request.legal) console.log(JSON.stringify({ id: request.id, action: decide(request) }));
});
